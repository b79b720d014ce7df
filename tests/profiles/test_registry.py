"""Programs that are added from outside: by an installed package, or in the user's config folder."""

import logging
import shutil
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

import repldrive as rd
from repldrive.programs import registry
from tests.support import BASH, ROOT, child, need, program, python

EXAMPLE = ROOT / "examples" / "plugin"
DB = child('while read -p "mydb> " line; do echo "ERROR $line $MYDB_HISTORY"; done')
DB_PROFILE = """
signature = '^mydb> \\Z'
error = '^ERROR (bad)'
history_off = { MYDB_HISTORY = "off" }
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def mine(tmp_path):
    """The user's folder of profiles."""
    return tmp_path / ".config" / "repldrive" / "profiles"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """As pip would, with no network. scripts/package.py has pip do it."""

    def install(entry_points, site=tmp_path / "site"):
        lines = "".join(f"{name} = {module}\n" for name, module in entry_points.items())
        write(site / "example-1.0.dist-info" / "entry_points.txt", f"[repldrive.programs]\n{lines}")
        write(site / "example-1.0.dist-info" / "METADATA", "Name: example\nVersion: 1.0\n")
        shutil.copytree(EXAMPLE / "repldrive_example", site / "repldrive_example")
        monkeypatch.syspath_prepend(site)
        return site / "repldrive_example"

    return install


@pytest.fixture
def example(install):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    return install(project["entry-points"]["repldrive.programs"])


def test_a_package_adds_a_repl(example, start, bash):
    bash.run(need("bc"))
    for bc in (bash, start(["bc"])):
        assert (bc.run("6 * 7").ok, bc.info().profile) == (True, "bc")
        assert bc.run("1 / 0").error == "Divide by zero"


def test_a_package_adds_a_shell_with_its_hook(example, start, tmp_path):
    write(tmp_path / ".mkshrc", "X=rc\n")
    shell = start([need("mksh")], env={"ENV": None})
    result = shell.run("echo $X; (exit 3)")
    assert (result.output, result.exit_code, result.certainty) == ("rc", 3, "reported")
    with pytest.raises(rd.NotSubmittedError, match="incomplete"):
        shell.run("echo 'open")


def test_a_users_file_counts_from_the_next_start(mine, start):
    assert start(DB).run("bad").ok is None
    write(mine / "mydb.toml", DB_PROFILE)
    session = start(DB)
    assert (session.run("bad").error, session.run("good").output) == ("bad", "ERROR good off")
    assert session.info().profile == start(["cat"], profile="mydb").info().profile == "mydb"


def test_a_user_adds_an_agent_with_its_log_reader(mine, start):
    write(mine / "toy" / "profile.toml", 'kind = "agent"\napp = "stranger"\njournal = "toy"\n')
    write(
        mine / "toy" / "journal.py",
        "from repldrive.programs.journal import Ended, Journal, Log, Prompt, Said\n"
        "class Toy(Journal):\n"
        "    def locate(self, process): return Log('one', None)\n"
        "    def entries(self, log):\n"
        "        return ((one, False) for text in self.sent for one in (Prompt(text), Said(text.upper()), Ended()))\n",
    )
    result = start(program("stranger", "reporting")).run("hello")
    assert (result.output, result.ok, result.evidence.endswith("toy's own log")) == ("HELLO", True, True)


def test_a_log_reader_that_fails_in_a_turn_is_named(mine, start):
    write(mine / "toy" / "profile.toml", 'kind = "agent"\napp = "stranger"\njournal = "toy"\n')
    source = "from repldrive.programs.journal import Journal\nclass Toy(Journal): locate = entries = lambda *_: 1 / 0"
    write(mine / "toy" / "journal.py", source)
    with pytest.raises(rd.ReplDriveError, match=r"toy.journal\.py could not read.*ZeroDivision"):
        start(program("stranger", "reporting")).run("hello")


def test_a_user_adds_to_a_built_in_profile_under_its_own_name(mine, start):
    write(mine / "python.toml", 'extends = "python"\nerror = "^oops"\n')
    write(mine / "bash.toml", 'extends = "bash"\ntimeout = 7\n')
    assert start(python("import code; code.interact()")).run("print('oops')").error == "oops"
    assert start(BASH).run("false").exit_code == 1


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"cat.toml": "redy = 'x'"}, r"cat\.toml.*redy"),
        ({"cat.toml": "extends = 'dog'", "dog.toml": "extends = 'cat'"}, r"cat\.toml: extends names 'dog'"),
        ({"cat/profile.toml": "programs = ['cat']\nhooks = 'cat'"}, "hooks must be one of"),
        ({"cat/profile.toml": "programs = ['cat']\nhooks = 'cat'", "cat/hook.py": "1 / 0"}, r"hook\.py.*ZeroDivision"),
        ({"cat/profile.toml": "programs = ['cat']\njournal = 'cat'", "cat/journal.py": ""}, r"journal\.py defines no"),
    ],
)
def test_a_broken_program_is_named_and_stops_no_other(mine, start, files, cause):
    for name, text in files.items():
        write(mine / name, text)
    with pytest.raises(rd.InputError, match=cause):
        start(["cat"])
    assert start(BASH).run("echo cat; true && cat /dev/null").output == "cat"


def test_so_is_a_package_that_cannot_be_found(install, start, caplog):
    caplog.set_level(logging.WARNING)
    install({"lost": "no_such_package", "example": "repldrive_example"})
    assert start(["cat"], profile="bc").info().profile == "bc"
    assert "'lost' could not be loaded" in caplog.text and "no_such_package" in caplog.text


def test_nothing_is_loaded_from_the_working_folder(install, start, tmp_path, monkeypatch):
    project = tmp_path / "project"
    install({"example": "repldrive_example"}, project)
    write(project / "repldrive" / "profiles" / "mydb.toml", DB_PROFILE)
    monkeypatch.chdir(project)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", ".")
    for name in ("bc", "mydb"):
        with pytest.raises(rd.InputError, match="neither a file"):
            start(["cat"], profile=name)


def test_a_hook_is_loaded_once_by_sessions_that_start_together(mine):
    write(mine / "slow" / "profile.toml", 'hooks = "slow"')
    hook = "from repldrive.programs.hook import Hook\nsum(range(2_000_000))\nclass Slow(Hook): ..."
    write(mine / "slow" / "hook.py", hook)
    programs = registry.current()
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: type(programs.hook("slow")), range(4)))) == 1
