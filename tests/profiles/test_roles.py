"""What a command is taken to start, where its processes are out of sight."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repldrive.process.interface import Member
from repldrive.programs import registry, roles

COMMANDS = {
    "named_shell": [
        "exec -a x zsh -l",
        "cd src && FOO=1 env -i bash --rcfile mine",
        "ssh -p 22 -tt host -l me 'cd /x; exec fish'",
        "docker exec -it -u me box /bin/sh",
        "kubectl exec -it pod -- bash",
        "sudo -u me bash; echo back",
        "sh -c 'exec tcsh'",
        '"$SHELL"',
    ],
    "perhaps_shell": ["python3 relay.py dash", "./enter box bash -l", "docker run -it alpine"],
    "login": ["ssh -J jump -oA=b me@host", "sudo -iu me", "sudo su -", "su me"],
    "repl": [
        "python3.13 -q -X utf8",
        "/usr/bin/env node",
        "rlwrap sqlite3 db",
        "ssh -t host psql",
        "pwsh -NoLogo",
        "gdb bash",
        "docker run -it python:3 python",
        "psql fish",
        r".\venv\python.exe",
    ],
    "one_liner": ["python3 -c 'input()' sh", "bash install.sh", "bash -lc make", "ssh host node -e x"],
    "script": ["python3 ask.py", "./ask"],
    "builtin": ["read -p '$ ' x; bash", "while read x; do :; done"],
    "program": ["printf '$ '; sleep 1; bash", "curl x | sh", "sh < script", "echo 'open", "", "su -c id", "sudo -l"],
}


@pytest.mark.parametrize("role", COMMANDS)
def test_each_has_its_role(role):
    found = {command: roles.of_text(command, registry.built_in()) for command in COMMANDS[role]}
    assert found == dict.fromkeys(COMMANDS[role], role)


@given(st.lists(st.sampled_from([*" ".join(map(" ".join, COMMANDS.values())).split(), "''", "-", "env " * 900])))
def test_any_words_have_one(words):
    assert roles.of_text(" ".join(words), registry.built_in()) in roles.Role
    job = [Member(1, " ".join(words).split(), may_control_jobs=True)]
    assert roles.of_job(job, registry.built_in()).role in roles.Role
