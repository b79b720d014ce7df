"""The client, the shim, and which server a call reaches."""

import os
import socket
import subprocess
import sys

import pytest

from repldrive.tmux import commands, registry, shim  # noqa: F401 (commands registers them)
from repldrive.tmux.invocation import Invocation
from repldrive.tmux.text import TmuxError
from tests.servers import cli, server_process
from tests.tmux.driving import Tmux


def test_it_says_its_version_and_that_there_is_no_server_without_starting_one(tmux, servers):
    assert tmux("-V") == "tmux 3.3"
    assert tmux.error("ls") == f"error connecting to {servers}/repldrive-tmux/default (No such file or directory)"
    assert tmux.error("-N", "new", "-d").startswith("error connecting to ")
    assert not list(servers.iterdir())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-CC", "attach"], "tcgetattr failed: Inappropriate ioctl for device"),
        (["-z"], "tmux: unknown option -- z"),
        (["-uL"], "tmux: option requires an argument -- L"),
    ],
)
def test_a_bad_flag_of_its_own_is_named(tmux, words, message):
    assert tmux.error(*words).splitlines()[0] == message


def test_help_gives_the_usage_and_says_whose_tmux_it_is(tmux):
    usage, hint = tmux.error("--help").splitlines()
    assert usage.startswith("usage: tmux ")
    assert "repldrive" in hint


def test_the_client_knows_every_spelling_of_the_commands_that_start_a_server():
    starters = {"new-session", "start-server", "attach-session", "list-keys", "list-commands"}
    for known in registry.COMMANDS.values():
        for word in filter(None, [known.alias, *(known.name[:length] for length in range(len(known.name) + 1))]):
            try:
                starts = registry.find(word).name in starters
            except TmuxError:
                starts = False
            assert Invocation(["has", ";", word]).starts_server == starts, word


def test_a_call_imports_nothing_heavy(tmux, shim_folder):
    tmux("new", "-d", "cat")
    argv = [sys.executable, "-IS", "-X", "importtime", shim_folder / "tmux", "has"]
    done = subprocess.run(argv, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "repldrive.cli.tmux" in imported
    assert not imported & {"re", "typing", "socket", "enum", "collections", "site"}


def test_someone_elses_socket_is_never_opened(tmux, servers, monkeypatch):
    path = str(servers / "theirs")
    with socket.create_server(path, family=socket.AF_UNIX) as theirs:
        theirs.setblocking(False)
        monkeypatch.setenv("TMUX", f"{path},1,0")
        monkeypatch.setenv("TMUX_PANE", "%0")
        tmux("new", "-d", "-s", "a", "cat", ";", "new", "-d", "-s", "b", "cat")
        assert tmux.show("#S") == "b"  # and not that of our own pane %0
        assert tmux.error("-S", path, "ls") == f"error connecting to {path} (No such file or directory)"
        assert tmux("-S", path, "new", "-dPF", "#{socket_path} #S", "cat") == f"{path} 0"
        tmux("-S", path, "kill-server")
        with pytest.raises(BlockingIOError):
            theirs.accept()
        with socket.socket(socket.AF_UNIX) as caller:  # it is still theirs
            caller.connect(path)
            theirs.accept()[0].close()


def test_names_paths_and_folders_each_choose_a_server(servers, monkeypatch):
    def chosen(*words):
        return Invocation(list(words)).server()[0].name

    for name in ("TMUX", "TMUX_TMPDIR"):
        monkeypatch.delenv(name, raising=False)
    assert (chosen(), chosen("-Lwork"), chosen("-S", "a")) == ("default", "work", chosen("-S", os.path.abspath("a")))
    names = [chosen(), chosen("-L", "é /.."), chosen("-L", "x" * 500), chosen("-S", "a"), chosen("-S", "b")]
    monkeypatch.setenv("TMUX_TMPDIR", str(servers))
    assert len({*names, chosen()}) == len(names) + 1
    monkeypatch.setenv("TMUX", f"{Invocation(['-Lwork']).server()[1]},1,0")
    assert chosen() == chosen("-Lwork")


def test_a_pane_reaches_its_server_though_a_login_replaces_the_path(world, tmp_path, monkeypatch):
    (tmp_path / ".bash_profile").write_text("PATH=/usr/bin:/bin; unset REPLDRIVE_DIR; HISTFILE=\n")
    tmux = Tmux()
    tmux("-Lown", "new", "-d", ";", "send", "env tmux wait -S typed", "Enter", ";", "wait", "typed")
    tmux("-Lown", "neww", "bash -lc 'tmux set -g @from $TMUX_PANE; tmux wait -S run'", ";", "wait", "run")
    assert tmux("-Lown", "show", "-gv", "@from") == "%1"


def test_a_waiter_hears_that_the_server_was_killed(tmux):
    tmux("new", "-d", "cat")
    with subprocess.Popen(["tmux", "wait", "-S", "here", ";", "wait", "never"], stderr=subprocess.PIPE) as waiter:
        tmux("wait", "here")
        server_process().kill()
        assert (waiter.stderr.read(), waiter.wait()) == (b"server exited unexpectedly\n", 1)
    assert tmux.error("ls").startswith("no server running on ")


def test_the_shim_replaces_only_itself(tmp_path):
    for _ in range(2):
        assert cli("tmux-shim", tmp_path / "new" / "bin").stdout == f"{tmp_path}/new/bin/tmux\n"
    (tmp_path / "tmux").write_text("the real one")
    done = cli("tmux-shim", tmp_path)
    assert (done.returncode, (tmp_path / "tmux").read_text()) == (2, "the real one")
    assert "is not repldrive's" in done.stderr


def test_the_shim_works_when_pythons_path_has_a_space(tmp_path, monkeypatch):
    (tmp_path / "my python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "my python"))
    assert subprocess.check_output([shim.write(tmp_path)[0], "-V"]) == b"tmux 3.3\n"


def test_there_is_a_socket_where_scripts_look_for_one_while_the_server_runs(tmux, servers):
    path = servers / "own"
    tmux(
        "-S",
        path,
        "new",
        "-d",
        'test -S "${TMUX%%,*}"; tmux set -g @found $? \\; wait -S told; cat',
        ";",
        "wait",
        "told",
    )
    assert (path.is_socket(), tmux("-S", path, "show", "-gv", "@found")) == (True, "0")
    tmux("-S", path, "kill-server")
    assert not path.exists()
    assert tmux.error("-S", servers / "absent" / "own", "new", "-d").startswith("error creating ")
