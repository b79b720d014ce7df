import json
import os
import shlex
import sys

import pytest

import repldrive as rd
from tests.servers import REPLDRIVE, cli
from tests.support import BASH, PLAIN_ENV, need, python
from tests.tools.conftest import Model

SECRET = "c0rrect-h0rse"
MASKING = """
    import os, tty
    tty.setcbreak(0)
    print("Password: ", end="", flush=True)
    keys = b""
    while not keys.endswith(b"\\n"):
        keys += os.read(0, 1)
        print("*", end="", flush=True)
    print("\\nlength", len(keys) - 1)
"""
PROMPTS = {
    "getpass": f"{sys.executable} -c \"import getpass; print('length', len(getpass.getpass()))\"",
    "read -s": "read -s p; echo length ${#p}",
    "masking": f"{sys.executable} masking.py",
    "a key's passphrase": "ssh-keygen -y -f key >/dev/null && echo length 13",
}


@pytest.mark.parametrize("command", PROMPTS.values(), ids=PROMPTS)
def test_a_password_reaches_the_program_and_nothing_else(server, servers, start, tmp_path, command):
    (tmp_path / "masking.py").write_text(python(MASKING)[2])
    os.system(shlex.join([need("ssh-keygen"), "-q", "-t", "ed25519", "-a1", "-N", SECRET, "-f", f"{tmp_path}/key"]))
    session = server.new("t", BASH, cwd=tmp_path, env=PLAIN_ENV | {"HOME": tmp_path}, record=tmp_path / "t.cast")
    model = Model(server)
    assert model("send", text=command).outcome == "human_required"
    for tool, given in (
        ("send", {"text": "guess"}),
        ("send", {"text": "g", "submit": False}),
        ("key", {"key": "Enter"}),
    ):
        assert (model(tool, **given).is_error, model.replies[-1].outcome) == (True, "human_required")
    assert model("wait", timeout=0.1).outcome == "human_required"

    viewer = start([*REPLDRIVE, "attach", "t", "--lease", "0"], rows=60, cols=200)
    viewer.wait_for("password", anywhere=True)
    viewer.send_text(SECRET[:6])
    viewer.wait_for("a person has the keyboard", anywhere=True)
    assert model("send", text="echo after").outcome == "queued"
    previews = [session.human().queued(), model("snapshot"), model("list")]
    viewer.send_text(SECRET[6:] + "\r")
    assert "length 13" in model("wait")

    with pytest.raises(rd.WaitTimeoutError) as late:
        session.wait_for("never", timeout=0)
    said = [*model.replies, previews, late.value, vars(late.value), session.read(), viewer.read(), cli("ls", "--json")]
    cli("server", "stop")
    files = [path for folder in (servers, tmp_path) for path in folder.rglob("*") if path.is_file()]
    everything = repr(said) + "".join(path.read_text(errors="replace") for path in files)
    assert {"t.cast", "default.log", "default.audit"} <= {path.name for path in files}
    assert (SECRET[:6] in everything, SECRET[6:] in everything) == (False, False)
    audit = [json.loads(line) for line in (servers / "default.audit").read_text().splitlines()]
    deeds = [(entry["who"], entry["what"], entry.get("text")) for entry in audit]
    assert deeds.index(("model", "send", command)) < deeds.index(("human", "entered a secret", None))
    assert all(entry["version"] == 1 and entry["at"] and entry["session"] == "t" for entry in audit)


def test_at_sudos_prompt_the_model_can_only_interrupt(shell):
    unprivileged = "setpriv --reuid=65534 --regid=65534 --clear-groups " * (os.geteuid() == 0)
    if not unprivileged:
        pytest.skip("this user's own sudo may need no password, or count the attempt")
    assert shell("send", text=f"{unprivileged}{need('sudo')} -k true").outcome == "human_required"
    assert shell("key", key="C-c").outcome == "ready"
