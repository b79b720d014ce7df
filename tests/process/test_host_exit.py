"""The host always exits, and whatever runs at its exit can use the sessions."""

import re
import subprocess
import textwrap

import psutil
import pytest

from tests.support import is_alive, python

NEW = """
def new(table=None):
    import repldrive as rd
    session = (table or rd).new(f"s{next(numbers)}", ["sh"])
    print("pid", session.pid, flush=True)
    return session
numbers = iter(range(10**6))
"""
HOSTS = {
    "destructor": """
        class Owner:
            def __del__(self):
                print(self.session.run("echo done").output)
                self.session.kill()
        owner = Owner()
        owner.session = new()
    """,
    "destructor of a private table": """
        import repldrive as rd
        class Owner:
            def __del__(self):
                with self.table:
                    print(self.session.run("echo done").output)
        owner = Owner()
        owner.table = rd.Table()
        owner.session = new(owner.table)
    """,
    "suspended generator": """
        def steps():
            with new() as session:
                yield session.run("echo done").output
        suspended = steps()
        print(next(suspended))
    """,
    "handler before the import": """
        import atexit
        atexit.register(lambda: print(session.run("echo done").output))
        session = new()
    """,
    "handler after it": """
        import atexit
        session = new()
        atexit.register(lambda: print(session.run("echo done").output))
    """,
    "first use in a handler": """
        import atexit
        atexit.register(lambda: print(new().run("echo done").output))
    """,
    "thread that outlives the main one": """
        import threading
        def work():
            threading.main_thread().join()
            print(new().run("echo done").output)
        threading.Thread(target=work).start()
    """,
    "daemon threads": """
        import threading
        def work(session, command):
            while True:
                session.run(command, timeout=None)
        for command in ("true", "sleep 600", "yes"):
            threading.Thread(target=work, args=(new(), command), daemon=True).start()
        print(new().run("echo done").output)
    """,
    "destructor in the engine's thread": """
        from repldrive.engine.runtime import loop
        session = new()
        loop.get().call_soon_threadsafe(session.kill)
        session.wait_for_exit()
        print("done")
    """,
    "destructor of a server's session": """
        import repldrive as rd
        class Owner:
            def __del__(self):
                self.session.kill()
                print("done")
        owner = Owner()
        owner.session = new(rd.connect())
    """,
}


@pytest.mark.parametrize("host", HOSTS)
def test_it_exits_with_its_work_done_and_nothing_left(servers, host):
    done = subprocess.run(python(NEW + textwrap.dedent(HOSTS[host])), capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr, done.stdout.splitlines()[-1]) == (0, "", "done")
    pids = [int(pid) for pid in re.findall(r"pid (\d+)", done.stdout)]
    assert pids
    assert [pid for pid in pids if psutil.pid_exists(pid) and is_alive(psutil.Process(pid))] == []


def test_a_destructor_that_runs_after_our_modules_have_gone_does_not_hang(tmp_path):
    (tmp_path / "early.py").write_text("class Owner:\n    def __del__(self): self.session.run('true')\nowner = Owner()")
    source = NEW + "import builtins, early, sys; early.owner.session = new(); builtins.kept = dict(sys.modules)"
    done = subprocess.run(python(source), capture_output=True, text=True, timeout=60, cwd=tmp_path)
    assert (done.returncode, psutil.pid_exists(int(done.stdout.split()[1]))) == (0, False)
