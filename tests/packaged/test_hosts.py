"""Programs that carry repldrive inside them."""

import os
import shutil
import subprocess
import sys
import zipapp

import psutil
import pytest

from tests.support import ROOT, python

HOST = """
import sys

with open("starts", "a") as starts:
    print(sys.argv[1:], file=starts)

import repldrive as rd

shell = rd.new("sh", "bash --norc", env={"HISTFILE": ""})
result = shell.run("echo ${LD_LIBRARY_PATH-unset} ${!_PYI*}; (exit 3)")
print(result.output, result.exit_code, shell.info().profile)
print(rd.new("py", [sys.argv[1], "-q"], env={"PYTHON_BASIC_REPL": "1"}).run("6 * 7").output)
with rd.connect("packaged") as server:
    print(server.new("kept", "bash --norc", env={"HISTFILE": ""}).run("echo served").output)
"""


def check(argv, tmp_path):
    import repldrive as rd

    (temporary := tmp_path / "tmp").mkdir()
    env = {name: value for name, value in os.environ.items() if name not in ("LD_LIBRARY_PATH", "PYTHONPATH")}
    argv, env = [*argv, sys.executable], env | {"TMPDIR": str(temporary)}
    done = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("unset 3 bash\n42\nserved\n", "")
    assert len((tmp_path / "starts").read_text().splitlines()) == 1
    with rd.connect("packaged") as server:  # it outlives the host, and the files that the host unpacked
        kept = server.new("later", "bash --norc", env={"HISTFILE": ""})
        assert kept.run("(exit 4)").exit_code == 4
        ancestors = psutil.Process(kept.pid).parents()
        assert str(tmp_path) in " ".join(ancestors[0].cmdline())  # and it is the packaged copy that serves
    assert len(list(temporary.iterdir())) == 1


def test_a_zipapp(servers, tmp_path):
    shutil.copytree(ROOT / "repldrive", tmp_path / "app" / "repldrive", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "app" / "__main__.py").write_text(HOST)
    zipapp.create_archive(tmp_path / "app", tmp_path / "app.pyz")
    check([sys.executable, tmp_path / "app.pyz"], tmp_path)


@pytest.mark.timeout(600)
def test_a_pyinstaller_program(servers, tmp_path):
    (tmp_path / "app.py").write_text(HOST)
    build = [sys.executable, "-m", "PyInstaller", "--onefile", "--log-level", "WARN", "--paths", ROOT, "app.py"]
    subprocess.run(build, cwd=tmp_path, env=os.environ | {"PYINSTALLER_CONFIG_DIR": str(tmp_path)}, check=True)
    check([tmp_path / "dist" / "app"], tmp_path)


def test_a_program_frozen_without_the_hook_is_told_so_and_not_started_again():
    source = "import sys, repldrive as rd; sys.frozen = True; rd.new('s', 'cat')"
    done = subprocess.run(python(source), capture_output=True, text=True)
    assert "SpawnError" in done.stderr and "PyInstaller hook" in done.stderr
