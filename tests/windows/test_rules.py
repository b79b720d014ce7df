"""Quoting, look-up and the environment on Windows. The rules are pure, so this runs everywhere."""

import ntpath
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import repldrive as rd
from repldrive.process.environment import child_environment
from repldrive.process.windows import commandline, lookup, paths
from repldrive.process.windows.commandline import Reader

CMD = r"C:\Windows\System32\cmd.exe"
WSL_BASH = [r"C:\Windows\System32\bash.exe", r"C:\Users\me\AppData\Local\Microsoft\WindowsApps\bash.exe"]
PATH = r'C:\Windows\System32;C:\Users\me\AppData\Local\Microsoft\WindowsApps;"C:\npm bin";;D:\Git\cmd;E:\usr\bin'


def machine(*files, registry=None, **env):
    known = {path.lower() for path in files}
    env = {"PATH": PATH, "PATHEXT": ".COM;.EXE;.BAT;.CMD;.PS1", "PROGRAMFILES": r"C:\Program Files", **env}
    return lookup.Machine(
        env, lambda path: ntpath.normpath(path).lower() in known, lambda _, name: (registry or {}).get(name)
    )


def find(name, on, *arguments):
    return lookup.find([name, *arguments], r"C:\work", on)


@given(st.lists(st.text('ab \t"\\é\xa0', max_size=6), max_size=4))
def test_splitting_undoes_quoting(arguments):
    assert commandline.split(subprocess.list2cmdline(arguments)) == arguments


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        (r'"C:\Program Files\a.exe" C:\b\ it' + "'s", [r"C:\Program Files\a.exe", "C:\\b\\", "it's"]),
        (r'a"b c"d \\host\share', ["ab cd", r"\\host\share"]),
        ('"a ""b"" c" ""', ['a "b" c', ""]),
    ],
)
def test_backslashes_survive_splitting(command, arguments):
    assert commandline.split(command) == arguments


def test_an_open_quote_is_refused():
    with pytest.raises(rd.InputError, match="closing"):
        commandline.split('a "b')


@pytest.mark.parametrize(
    ("reader", "expected"),
    [
        (Reader.ORDINARY, (r"C:\a b\t", r'-x * "C:\p q\\" ""')),
        (Reader.MSYS, (r"C:\a b\t", r'-x "*" ' + "''" + r'"C:\\p q\\" ""')),
        (Reader.BATCH, (CMD, r'/d /s /c ""C:\a b\t" -x * "C:\p q\\" """')),
    ],
)
def test_each_reader_gets_its_own_quoting(reader, expected):
    assert commandline.join(r"C:\a b\t", ["-x", "*", "C:\\p q\\", ""], reader, CMD) == expected


@pytest.mark.parametrize("character", '"%!^&|<>\r\n')
def test_a_batch_file_is_refused_what_cmd_would_act_on(character):
    with pytest.raises(rd.InputError, match=r"argv\[2\]") as caught:
        commandline.join("t.cmd", ["fine", f"secret{character}"], Reader.BATCH, CMD)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(("reader", "length"), [(Reader.ORDINARY, 33_000), (Reader.BATCH, 8200)])
def test_a_command_line_that_would_be_cut_is_refused(reader, length):
    with pytest.raises(rd.InputError, match="Windows allows"):
        commandline.join("t", ["x" * length], reader, CMD)


def test_a_name_is_completed_by_pathext():
    npm = [rf"C:\npm bin\claude{extension}" for extension in ("", ".ps1", ".cmd")]
    assert find("claude", machine(*npm, r"C:\work\claude.exe", r"D:\Git\cmd\claude.exe")) == npm[2]
    assert find("claude", machine(*npm, r"C:\npm bin\claude.com", r"C:\npm bin\claude.exe")).endswith(".exe")
    assert find("sub/tool.v2", machine(r"C:\work\sub\tool.v2.bat")) == r"C:\work\sub\tool.v2.bat"
    with pytest.raises(rd.SpawnError, match="name its interpreter"):
        find("claude", machine(*npm[:2]))
    with pytest.raises(rd.SpawnError, match="not on PATH"):
        find("claude", machine())


def test_bash_is_gits_in_the_order_of_the_places_to_look():
    places = [r"F:\set.exe", r"D:\Git\bin\bash.exe", r"G:\Git\bin\bash.exe", r"C:\Program Files\Git\bin\bash.exe"]
    places += [r"C:\Local\Programs\Git\bin\bash.exe", r"E:\usr\bin\bash.exe"]
    for first, expected in enumerate(places):
        files = [*WSL_BASH, *places[first:], r"D:\Git\cmd\git.exe", r"E:\usr\bin\msys-2.0.dll"]
        setting = {"CLAUDE_CODE_GIT_BASH_PATH": places[0]} if first == 0 else {}
        on = machine(*files, registry={"InstallPath": r"G:\Git"}, LOCALAPPDATA=r"C:\Local", **setting)
        assert (find("bash", on), find("BASH.exe", on)) == (expected, expected)


def test_wsls_bash_is_started_only_on_request():
    with pytest.raises(rd.SpawnError, match="Git for Windows was not found"):
        find("bash", machine(*WSL_BASH))
    with pytest.raises(rd.SpawnError, match="REPLDRIVE_GIT_BASH names"):
        find("bash", machine(r"C:\Program Files\Git\bin\bash.exe", REPLDRIVE_GIT_BASH="typo"))
    assert find(WSL_BASH[0], machine(*WSL_BASH)) == WSL_BASH[0]


def test_wsl_must_have_a_distribution():
    wsl = r"C:\Windows\System32\wsl.exe"
    for on, cause in ((machine(), "not installed"), (machine(wsl), "no distribution")):
        with pytest.raises(rd.SpawnError, match=cause):
            find("wsl", on)
    assert find("wsl", machine(wsl), "--install") == find("wsl", machine(wsl, registry={"DefaultDistribution": "x"}))


def test_the_default_shell():
    shells = [r"C:\Program Files\Git\bin\bash.exe", r"C:\Program Files\PowerShell\7\pwsh.exe"]
    shells += [r"C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe", CMD]
    assert [lookup.default_shell("C:\\", machine(*WSL_BASH, *shells[n:]))[0] for n in range(4)] == shells


def test_who_reads_the_command_line():
    on = machine(r"D:\Git\usr\bin\msys-2.0.dll")
    programs = [r"D:\Git\usr\bin\grep.exe", r"D:\Git\bin\bash.exe", r"D:\Git\bin\git.exe", r"C:\npm\claude.CMD"]
    assert [lookup.reader_of(path, on).name for path in programs] == ["MSYS", "MSYS", "ORDINARY", "BATCH"]


def test_the_environment_ignores_case():
    caller = {"Path": "a", "SystemRoot": "C:", "ClaudeCode": "1", "claude_pid": "1", "Claude_Code_Use_Bedrock": "1"}
    caller |= {"wt_session": "1", "Keep_Me": "1", "Drop": "1"}

    def child(**options):
        return child_environment(caller, {"PATH": "b", "DROP": None}, cwd="C:", marker="m", windows=True, **options)

    env, scrubbed = child(inherit=True, keep=())
    assert scrubbed == ["ClaudeCode", "DROP", "claude_pid", "wt_session"]
    assert (env["PATH"], "Path" in env, env["Claude_Code_Use_Bedrock"]) == ("b", False, "1")
    env, _ = child(inherit=False, keep=["keep_*"])
    assert set(env) == {"PATH", "SystemRoot", "Keep_Me", "TERM", "LANG", "REPLDRIVE_SESSION"}


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("/c/a b/c", r"C:\a b\c"), ("/d", "D:\\"), ("/mnt/c/x", r"C:\x"), ("/cygdrive/e/x", r"E:\x"), ("/usr", "/usr")],
)
def test_a_shells_folder(theirs, ours):
    assert paths.from_shell(theirs) == ours


@pytest.mark.parametrize(
    ("argument", "typed"),
    [
        ("C:/Program Files/Git/clear", "/clear"),
        ("C:/Program Files/Git/model opus", "/model opus"),
        ("C:/Program Files/Git/etc is what?", None),
        ("C:/elsewhere/clear", None),
        ("/clear", None),
    ],
)
def test_a_slash_command_that_msys_made_a_path_of(argument, typed):
    present = {"C:/Program Files/Git/usr/bin/msys-2.0.dll", "C:/Program Files/Git/etc"}
    assert paths.before_conversion(argument, present.__contains__) == typed
