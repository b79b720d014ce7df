"""The background server, on every platform."""

import json
import socket
import subprocess

import psutil
import pytest

import repldrive as rd
from tests.contract.where import windows_only
from tests.servers import REPLDRIVE, cli, server_process, wait_until_ended
from tests.support import PYTHON, python

BASIC = {"PYTHON_BASIC_REPL": "1"}


def test_a_session_outlives_the_command_that_made_it(servers):
    assert cli("new", "py", "--env", "PYTHON_BASIC_REPL=1", "--", *PYTHON).returncode == 0
    assert cli("run", "py", "-", stdin="x = 'é' * 2\n").returncode == 0
    with rd.connect() as connection:
        assert connection.get("py").run("x").output == "'éé'"
    assert [info["name"] for info in json.loads(cli("ls", "--json").stdout)] == ["py"]
    process, program = server_process(), psutil.Process(json.loads(cli("ls", "--json").stdout)[0]["pid"])
    assert cli("server", "stop").returncode == 0
    wait_until_ended(process)
    assert (program.is_running(), cli("server", "status").returncode) == (False, 1)


def test_a_killed_server_leaves_no_orphan_and_is_replaced(server):
    session = server.new("py", PYTHON, env=BASIC)
    session.run("1")
    program, done, process = psutil.Process(session.pid), session.session_done(), server_process()
    process.kill()
    wait_until_ended(process)
    for _ in range(2):
        with pytest.raises(rd.ServerError, match="has gone") as caught:
            session.capture()
        assert caught.value.reason == "gone"
    wait_until_ended(program)
    assert done.wait(30)
    assert server.new("py", PYTHON, env=BASIC).run("6 * 7").output == "42"  # past the stale socket


def test_a_server_that_is_started_in_a_session_outlives_it(repldrive, servers):
    source = "import repldrive as rd; rd.connect().new('inner', ARGV); print('started'); input()"
    outer = repldrive.new("outer", python(source.replace("ARGV", repr(PYTHON))), env=BASIC)
    outer.wait_for("started", timeout=90)
    pid = server_process().pid
    outer.kill()
    with rd.connect() as connection:
        assert (connection.get("inner").run("6 * 7").output, server_process().pid) == ("42", pid)


def test_a_connection_through_a_command(servers, tmp_path):
    launcher = "import os, subprocess, sys; sys.exit(subprocess.call(sys.argv[2:], cwd=sys.argv[1]))"
    with rd.connect(via=python(launcher, tmp_path), remote_command=REPLDRIVE) as far:
        assert far.new("py", PYTHON, env=BASIC).run("import os; print(os.getcwd())").output == str(tmp_path)


def test_a_program_serves_its_own_table(repldrive, servers):
    repldrive.new("py", PYTHON, env=BASIC).run("x = 42")
    with rd.serve("pipeline", table=repldrive):
        assert cli("-L", "pipeline", "run", "py", "x").stdout == "42\n"
    assert (cli("-L", "pipeline", "has", "py").returncode, repldrive.has("py")) == (1, True)


def test_attach_types_and_detaches(server, repldrive):
    session = server.new("py", PYTHON, env=BASIC, rows=5, cols=30)  # small, since Wine garbles what is painted
    session.wait_for_ready()
    viewer = repldrive.new("viewer", [*REPLDRIVE, "attach", "py"], rows=8)
    viewer.wait_for("detaches", anywhere=True)
    viewer.send_text("6 * 7\r")
    session.wait_for("42", anywhere=True)
    viewer.send_text("\x1dd")
    assert (viewer.wait_for_exit(), session.has()) == (0, True)


@windows_only
def test_the_port_is_of_no_use_without_the_token(server, servers):
    port = int((servers / "default.port").read_text().split()[1])
    with socket.create_connection(("127.0.0.1", port), timeout=30) as line:
        line.sendall(b"repldrive 2 agent guess\n")
        assert line.makefile("rb").read() == b"repldrive 2 refused the token is wrong\n"


@windows_only
def test_a_server_starts_and_stops_while_a_client_reads_its_file(servers):
    (servers / "default.port").write_text("stale")
    with open(servers / "default.port") as reader:
        assert (cli("server", "start").returncode, cli("server", "stop").returncode) == (0, 0)
        assert reader.read() == ""


def test_a_command_imports_next_to_nothing(server):
    source = "import sys; before = {*sys.modules}; from repldrive.cli.main import main; main(['has', 'x'])"
    loaded = subprocess.check_output(python(f"{source}; print(*{{*sys.modules}} - before)"), text=True).split()
    assert {name for name in loaded if not name.startswith(("repldrive", "_"))} <= {"errno"}
