"""No process is left behind, and no other is touched."""

import gc
import os
import re
import signal
import subprocess
import sys
import weakref

import psutil
import pytest

import repldrive as rd
from repldrive.client.errands import block_on
from tests.support import child, is_alive, linux_only, missing, need, python

# Each escapes one more way of being found, and prints its pid once it has.
ESCAPERS = """
import os, signal, sys, time
def escape(detach, orphan, wipe):
    if os.fork():
        return
    if detach:
        os.setsid()
    if orphan and os.fork():
        os._exit(0)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.execve("/bin/sh", ["sh", "-c", "echo pid $$.; exec sleep 80"], {} if wipe else os.environ)
for how in [(0, 0, 0), (1, 0, 0), (0, 1, 1), (1, 1, 0), (1, 1, sys.platform == "linux")]:
    escape(*how)
print(f"pid {os.getpid()}.", flush=True)
time.sleep(80)
"""
ALL_STARTED = r"(?s)(pid \d+\..*){6}"

HOST = f"""
import os, re, sys, time, repldrive as rd
session = rd.new("tree", [sys.executable, "-c", {ESCAPERS!r}])
session.wait_for(re.compile({ALL_STARTED!r}))
if sys.argv[1] == "forked" and os.fork() == 0:
    os.close(1)
    os.read(0, 1)
    os._exit(0)
print(session.capture().replace("\\n", " "), flush=True)
sys.stdin.read()
"""


def processes_in(text):
    found = [psutil.Process(int(pid)) for pid in re.findall(r"pid (\d+)\.", text)]
    assert len(found) == 6
    return found


def start_tree(start):
    session = start(python(ESCAPERS))
    session.wait_for(re.compile(ALL_STARTED))
    return session, processes_in(session.capture())


def assert_all_end(processes):
    psutil.wait_procs(processes, timeout=20)
    assert not any(map(is_alive, processes))


def test_a_kill_ends_the_whole_tree_and_nothing_else(start):
    (doomed, its_tree), (_, other_tree) = start_tree(start), start_tree(start)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        doomed.kill()
        assert not any(map(is_alive, its_tree))
        assert all(map(is_alive, other_tree))
        assert bystander.poll() is None


def test_a_kill_ends_a_stopped_program_and_a_forking_one(start):
    stopped = start(child("echo up; kill -STOP $$"))
    forker = start(child("trap '' HUP TERM; echo up; while :; do sleep 80 & sleep 0.01; done"), env={"FORKER": "yes"})
    for session in (stopped, forker):
        session.wait_for("up")
        session.kill()
        assert not psutil.pid_exists(session.pid)
    assert not [p for p in psutil.Process().children(recursive=True) if is_alive(p) and "FORKER" in p.environ()]


as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="su asks root for no password")


# `cat` ends once the process has detached, and has let go of the pipe.
THROUGH_SU = """su - nobody -s /bin/sh -c 'setsid -f sh -c "echo pid \\$\\$.; exec sleep 80 >&- 2>&-" | cat'"""


def detach_through_su(session):
    return psutil.Process(int(re.search(r"pid (\d+)\.", session.run(THROUGH_SU).output)[1]))


@as_root
def test_a_kill_ends_what_a_login_started_and_not_what_another_sessions_did(start):
    first, second = start(["sh"]), start(["sh"])
    ours, theirs = detach_through_su(second), detach_through_su(first)
    second.kill()
    assert (is_alive(ours), is_alive(theirs)) == (False, True)
    first.kill()
    assert not is_alive(theirs)


@as_root
def test_a_search_of_all_processes_leaves_what_another_hosts_login_started():
    source = """
        import sys, repldrive as rd
        from repldrive import bundle
        argv, env = bundle.helper("repldrive.process.warden", bare=True, needs=["pexpect", "ptyprocess", "psutil"])
        bundle.helper = lambda *_, **__: ([word.replace("main()", sys.argv[1]) for word in argv], env)
        with rd.new("s", ["sh"]) as session:
            print(session.run(sys.argv[2]).output, flush=True)
            sys.stdin.read()
    """
    uncontained = "from repldrive.process import tree; tree.adopt_orphans = lambda: False; main()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(python(source, "main()", THROUGH_SU), **pipes) as host:
        theirs = psutil.Process(int(next(filter(None, map(re.compile(r"pid (\d+)").search, host.stdout)))[1]))
        subprocess.run(python(source, uncontained, "true"), check=True, input="", text=True, capture_output=True)
        assert is_alive(theirs)


#: Sheds every sign of its session, as a login does for a host that cannot read another user's timer slack.
SIGNLESS = """
import ctypes, os, resource, sys
if os.fork() == 0:
    os.setsid()
    resource.setrlimit(10, (-1, -1))
    ctypes.CDLL(None).prctl(29, *map(ctypes.c_ulong, (50_000, 0, 0, 0)))
    if os.fork() == 0:
        os.execve("/bin/sh", ["sh", "-c", "echo pid $$.; exec sleep 80"], {})
else:
    os.wait()
    input()
"""


@linux_only
def test_an_orphan_with_no_sign_goes_with_the_last_session_that_can_have_started_it():
    source = f"""
        import re, sys, psutil, repldrive as rd
        rd.new("earlier", ["cat"])
        found = rd.new("own", [sys.executable, "-c", {SIGNLESS!r}]).wait_for(re.compile(r"pid (\\d+)\\."))
        rd.new("later", ["cat"])
        for name in ("earlier", "own"):
            rd.kill(name)
            print(psutil.pid_exists(int(found.groups[0])))
    """
    assert subprocess.check_output(python(source), text=True).split() == ["True", "False"]


@as_root
def test_a_survivor_that_may_not_be_signalled_is_named():
    source = """
        import re, sys, repldrive as rd
        session = rd.new("s", ["sh"])
        print(re.search(r"pid (\\d+)", session.run(sys.argv[1]).output)[1])
        try:
            session.kill()
        except rd.ReplDriveError as error:
            print(error.args[0])
    """
    powerless = [need("setpriv"), "--bounding-set=-kill,-sys_nice,-sys_ptrace", *python(source, THROUGH_SU)]
    pid, message = subprocess.check_output(powerless, text=True).splitlines()
    os.kill(int(pid), signal.SIGKILL)
    assert f"{pid} (sleep 80)" in message


def test_a_kill_can_spare_detached_descendants(start):
    session, tree = start_tree(start)
    session.kill(tree=False)
    spared = [process for process in tree if is_alive(process)]
    for process in spared:
        process.kill()
    assert sorted(process.pid for process in spared) == sorted({process.pid for process in tree} - {session.pid})


def test_what_an_exited_session_started_ends_when_its_name_is_taken(repldrive):
    first = repldrive.new("job", child("trap '' HUP; sleep 80 & echo $!"))
    first.wait_for_exit()
    leftover = psutil.Process(int(first.capture()))
    repldrive.new("job", ["cat"])
    assert not is_alive(leftover)


@pytest.mark.parametrize("ending", ["exit", "SIGKILL", "forked"])
def test_nothing_survives_the_host(ending):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-W", "ignore", "-c", HOST, ending], **pipes) as host:
        tree = processes_in(host.stdout.readline())
        if ending == "exit":
            host.stdin.close()
            assert host.wait() == 0
            assert not any(map(is_alive, tree))
        else:
            (os.killpg if ending == "SIGKILL" else os.kill)(host.pid, signal.SIGKILL)
            assert_all_end(tree)


def test_sessions_outlive_the_warden_and_can_still_be_ended(start):
    """The new warden is not their ancestor, so this is also the search that macOS always uses."""
    cat, (doomed, tree) = start(["cat"]), start_tree(start)
    warden = psutil.Process(cat.pid).parent()
    assert warden.parent().pid == os.getpid()
    warden.kill()
    assert_all_end([warden])
    cat.send_text("still here\n")
    cat.wait_for("still here")
    assert start(child("exit 5")).wait_for_exit() == 5
    cat.send_keys("C-d")
    with pytest.raises(rd.ExitedError, match="cannot be known"):
        cat.wait_for_exit()
    doomed.kill()
    assert not any(map(is_alive, tree))


#: Each makes the warden's psutil behave as it can on macOS.
PSUTIL_FAULTS = {
    "an environment is refused": """
        def environ(process):
            raise SystemError("<built-in function proc_environ> returned a result with an exception set")
        psutil.Process.environ = environ
    """,
    "a process goes before its age is known": """
        def create_time(process, real=psutil.Process.create_time):
            if process.pid == int(open(os.environ["FLEETING"]).read() or 0):
                raise psutil.NoSuchProcess(process.pid)
            return real(process)
        psutil.Process.create_time = create_time
    """,
}


@pytest.mark.parametrize("fault", PSUTIL_FAULTS)
def test_a_search_of_all_processes_survives_what_psutil_does_on_macos(fault, tmp_path):
    source = """
        import os, sys, textwrap, psutil, repldrive as rd
        from repldrive.process import link
        link._START = "\\n".join([
            "import os, sys; sys.path += sys.argv[1:]; import psutil; from repldrive.process import tree, warden",
            textwrap.dedent(sys.argv[1]),
            "tree.adopt_orphans = lambda: False; warden.main()",
        ])
        session = rd.new("s", ["sh", "-c", 'sleep 80 & echo $! > "$FLEETING"; echo up; wait'])
        session.wait_for("up")
        warden = psutil.Process(session.pid).ppid()
        session.kill()
        print(psutil.Process(rd.new("next", ["cat"]).pid).ppid() == warden)
    """
    (fleeting := tmp_path / "pid").touch()
    env = {**os.environ, "FLEETING": str(fleeting)}
    assert subprocess.check_output(python(source, PSUTIL_FAULTS[fault]), env=env, text=True, timeout=60) == "True\n"


def test_the_child_starts_clean_whatever_the_host_has_done():
    report = "trap -p; yes | head -1; umask; ulimit -n; printenv COLUMNS; stty size; echo $0; ls /dev/fd/ | xargs"
    source = f"""
        import os, resource, signal, repldrive as rd
        for number in (signal.SIGINT, signal.SIGCHLD, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])
        resource.setrlimit(resource.RLIMIT_NOFILE, (777, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
        os.set_inheritable(os.dup(1), True)
        rd.new("first", ["cat"])
        os.umask(0o027)
        session = rd.new("s", ["bash", "-c", {report!r}])
        print(session.wait_for_exit(), session.capture())
    """
    done = subprocess.run(python(source), capture_output=True, text=True, env={**os.environ, "COLUMNS": "20"})
    assert (done.stdout, done.stderr) == ("0 y\n0027\n777\n50 200\nbash\n0 1 2 3\n", "")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its group")
def test_a_child_does_not_keep_an_identity_that_the_host_has_given_up():
    source = """
        import os, repldrive as rd
        rd.new("before", ["cat"])
        os.setgid(54321)
        after = rd.new("after", ["id", "-g"])
        after.wait_for_exit()
        print(after.capture())
    """
    assert subprocess.check_output(python(source), text=True) == "54321\n"


#: Linux hands over a message without the descriptor that does not fit. macOS fails the call, and then does that.
AS_MACOS = """
import errno, os, socket
def recvmsg(line, *arguments, real=socket.socket.recvmsg, refused=[]):
    if refused:
        refused.clear()
        return line.recv(arguments[0]), [], 0, None
    _, control, flags, _ = real(line, *arguments[:2], socket.MSG_PEEK)
    for _, _, number in control:
        os.close(memoryview(number).cast("i")[0])
    if flags & socket.MSG_CTRUNC:
        refused.append(True)
        raise OSError(errno.EMSGSIZE, os.strerror(errno.EMSGSIZE))
    return real(line, *arguments)
socket.socket.recvmsg = recvmsg
"""


@pytest.mark.parametrize("imitation", ["", pytest.param(AS_MACOS, marks=linux_only)], ids=["here", "as-macos"])
def test_running_out_of_descriptors_harms_no_live_session(imitation):
    source = f"""
        exec({imitation!r})
        import resource, psutil, repldrive as rd
        first = rd.new("first", ["cat"])
        first.wait_for_ready()
        warden = psutil.Process(first.pid).parent()
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, limits[1]))
        try:
            for count in range(1, 99):
                rd.new(f"s{{count}}", ["cat"])
        except rd.LimitError as error:
            print(error)
        first.send_command("alive")
        first.wait_for("alive")
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
        assert len(warden.children()) == count == len(rd.list_sessions())
    """
    done = subprocess.run(python(source), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "out of file descriptors" in done.stdout


@linux_only
def test_a_terminal_cannot_be_inherited_even_as_it_arrives():
    source = """
        import os, repldrive as rd
        os.set_inheritable = lambda *_: None
        rd.new("s", ["cat"])
        os.system("ls -l /proc/self/fd")
    """
    assert "ptmx" not in subprocess.check_output(python(source), stdin=subprocess.DEVNULL, text=True)


@linux_only
def test_running_out_of_terminals_harms_no_live_session():
    source = """
        import itertools, repldrive as rd
        first = rd.new("first", ["sh"])
        try:
            for number in itertools.count():
                rd.new(str(number), ["cat"])
        except rd.LimitError as error:
            print(number, error)
        rd.kill("0")
        print(first.run("echo alive").output, rd.new("again", ["cat"]).has())
    """
    few = "mount -t devpts -o newinstance,max=4,ptmxmode=666 devpts /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx"
    private = [need("unshare"), *["--user", "--map-root-user"] * bool(os.geteuid()), "--mount", "sh", "-c"]
    if subprocess.run([*private, few], capture_output=True).returncode:
        missing("a mount namespace")
    said = subprocess.check_output([*private, f'{few} && exec "$@"', "sh", *python(source)], text=True)
    assert said == "3 cannot start 'cat': the system is out of pseudo-terminals; kill a session\nalive True\n"


def test_a_wait_that_has_ended_does_not_keep_a_killed_session():
    table = rd.Table()
    with table.new("s", ["cat"]) as session:
        session.wait_for_quiet(0.01, timeout=600)
        session.send_command("x")
        session.wait_for("x", timeout=600)
    sessions = table._aio._call.client.engine.table._sessions
    del session
    table.list_sessions()
    gc.collect()
    assert len(sessions) == 0


def test_a_killed_session_leaves_no_descriptor(start):
    start(["cat"]).kill()
    before = psutil.Process().num_fds()
    for _ in range(10):
        with start(["cat"]) as cat:
            cat.wait_for_ready()
    assert psutil.Process().num_fds() <= before


def test_a_program_that_cannot_start_fails_in_the_caller(repldrive, tmp_path):
    for name, text, mode in [("plain", "x", 0o644), ("orphan", "#!/no/such/shell", 0o755), ("bare", "echo", 0o755)]:
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(mode)
    for argv, cwd, cause in [
        (["no-such-program"], None, "not on PATH"),
        (["./absent"], tmp_path, "no such file"),
        (["./plain"], tmp_path, "not an executable"),
        (["./orphan"], tmp_path, "interpreter"),
        (["./bare"], tmp_path, "#! line"),
        (["cat", "x" * 3_000_000], None, "too long"),
        (["cat"], tmp_path / "absent", "does not exist"),
        (["cat"], tmp_path / "plain", "not a folder"),
    ]:
        with pytest.raises(rd.SpawnError, match=cause):
            repldrive.new("s", argv, cwd=cwd)
    assert repldrive.list_sessions() == []


def test_paths_and_arguments_arrive_as_they_are(start, tmp_path):
    script = tmp_path / "it's a é script"
    script.write_text("#!/bin/sh\nprintf '<%s>' \"$@\"")
    script.chmod(0o755)
    for argv, expected in [(script, "<>"), ([script, "$HOME", "", "*"], "<$HOME><><*>"), ("echo 'a  b' *", "a  b *")]:
        session = start(argv)
        session.wait_for_exit()
        assert session.capture() == expected


def test_a_reply_that_comes_after_the_exit_is_not_tried_for_ever():
    table = rd.Table()
    session = table.new("asker", ["true"])
    session.wait_for_exit()
    engine = table._aio._call.client.engine
    keyboard = engine.table.get("asker")[1].keyboard
    block_on(_reply(keyboard))
    alive = weakref.ref(keyboard)
    session.kill()
    del session, keyboard
    for _ in range(2):
        table.list_sessions()
        gc.collect()
    assert alive() is None


async def _reply(keyboard):
    keyboard.reply(b"\x1b[1;1R")
