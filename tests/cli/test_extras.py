import os
import tomllib

import pytest

from repldrive.cli.main.extras import PACKAGES
from tests.servers import cli
from tests.support import ROOT


@pytest.mark.parametrize(("extra", "package", "version"), [("mcp", "mcp", "1.9.0"), ("web", "nicegui", "2.24.0")])
def test_another_major_version_says_how_to_install_the_extra(servers, tmp_path, extra, package, version):
    (tmp_path / f"{package}.py").touch()
    (facts := tmp_path / f"{package}-{version}.dist-info").mkdir()
    (facts / "METADATA").write_text(f"Name: {package}\nVersion: {version}\n")
    done = cli(extra, env={**os.environ, "PYTHONPATH": str(tmp_path)})
    assert done.returncode == 125
    assert f"not {version}" in done.stderr
    assert f'pip install ".[{extra}]"' in done.stderr


@pytest.mark.parametrize("extra", PACKAGES)
def test_the_major_version_is_the_one_that_the_extra_installs(extra):
    package, major = PACKAGES[extra]
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    assert extras[extra][0].startswith(f"{package}>={major}.")
    assert extras[extra][0].endswith(f",<{int(major) + 1}")
    assert extras[extra][0] in extras["test"]
