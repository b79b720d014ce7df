"""Moves a libtmux program over in three steps, each of which works without the next. It needs libtmux, but no tmux."""

import os
import subprocess
import sys
import tempfile

import libtmux

import repldrive as rd

SERVER = "from-libtmux"


def keep_libtmux() -> None:
    server = libtmux.Server(socket_name=SERVER)
    session = server.new_session("work", window_command="bash --norc")
    try:
        # 1. The program as it was.
        pane = session.active_pane
        pane.send_keys("echo answer=$((6 * 7)); tmux wait-for -S done")
        server.cmd("wait-for", "done")
        print("libtmux:", *(line for line in pane.capture_pane() if line.startswith("answer=")))

        # 2. Its panes are repldrive's sessions, so `run` can take the place of each send, sleep and capture.
        name = pane.cmd("display-message", "-p", "#{repldrive_name}").stdout[0]
        with rd.connect(SERVER) as connection:
            print("both:", connection.get(name).run("sleep 1; echo $((6 * 7))").output)
    finally:
        server.kill()


def drop_libtmux() -> None:
    # 3. With no server and no shim. A shell that repldrive starts itself also gives exit codes.
    with rd.new("work", ["bash", "--norc"]) as shell:
        result = shell.run("echo $((6 * 7)); false")
        print("repldrive:", result.output, "with exit code", result.exit_code)


if __name__ == "__main__":
    # Or once, in a shell: repldrive tmux-shim DIR; export PATH=DIR:$PATH
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "repldrive", "tmux-shim", folder], check=True, capture_output=True)
        os.environ["PATH"] = folder + os.pathsep + os.environ["PATH"]
        keep_libtmux()
    drop_libtmux()
