"""aider: a Markdown file for each repository, with no times. Its path stands for the conversation."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

import psutil

from repldrive.programs import journal
from repldrive.programs.journal import Ended, Entry, Log, Progress

#: Bytes at the file's end that are read.
TAIL = 2**24

# aider ends each line of its own with two spaces, which Markdown takes for a line break.
_PROMPT = re.compile(r"(?m)(?:^#### .*  \n)+")
_NOTICES = re.compile(r"(?m)(?:^>.*  \n\n*)+")
_TOKENS = re.compile(r"(?m)^> Tokens: .* sent, .* received\..*  \n")
_FAILURE = re.compile(
    r"(?m)^> (litellm\.\w+: .*|Invalid command: .*|Empty response .*|Model .* has hit a token limit.*)  $"
)


class Reader(journal.Journal):
    def locate(self, process: psutil.Process) -> Log | Progress:
        path = _history_of(process)
        if path is None or not path.exists():
            return Progress.NO_LOG
        if not self.sent and not _PROMPT.search(_tail(path)):
            return Progress.NOT_BEGUN
        # Another's answer could not be told from its own.
        is_shared = any(other.pid != process.pid and _history_of(other) == path for other in psutil.process_iter())
        return Progress.NO_LOG if is_shared else Log(str(path), path)

    def entries(self, log: Log) -> Iterator[tuple[Entry, bool]]:
        text = _tail(log.path) if log.path.stat().st_mtime >= self.since - 1 else ""
        prompts = list(_PROMPT.finditer(text))
        typed = [re.sub(r"(?m)^#### |  $", "", prompt[0]).removesuffix("\n") for prompt in prompts]
        own = [at for at, prompt in enumerate(typed) if self.sent and prompt.split() == self.sent[0].split()]
        for at in range(own[-1], len(prompts)) if own else ():
            yield journal.Prompt(typed[at]), False
            end = prompts[at + 1].start() if at + 1 < len(prompts) else len(text)
            yield from ((entry, False) for entry in _of_turn(text[prompts[at].end() : end]))


def _history_of(process: psutil.Process) -> Path | None:
    with contextlib.suppress(psutil.Error):
        words = process.cmdline()
        if not any(Path(word).stem == "aider" for word in words[:3]) or Path(words[0]).name in ("sh", "bash"):
            return None
        cwd, given = Path(process.cwd()), re.findall(r"--chat-history-file[=\0]([^\0]*)", "\0".join(words))
        root = next((folder for folder in (cwd, *cwd.parents) if os.path.exists(folder / ".git")), cwd)
        default = process.environ().get("AIDER_CHAT_HISTORY_FILE", root / ".aider.chat.history.md")
        return cwd / (given[-1] if given else default)
    return None


def _tail(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - TAIL, 0))
        return file.read().decode(errors="replace").replace("\r\n", "\n")


def _of_turn(text: str) -> Iterator[Entry]:
    """Each reply is followed by its count of tokens, which is too rough to pass on."""
    *replies, rest = _TOKENS.split(text)
    for reply in replies:
        notices = _NOTICES.match(reply := reply.lstrip("\n"))
        yield from (journal.Notified(), journal.Said(reply[notices.end() if notices else 0 :].strip("\n")))
    if "> ^C again to exit  \n" in rest or (replies and "> ^C again to exit  \n" in replies[-1]):
        yield from [] if replies else [journal.Said(_NOTICES.sub("", rest).strip("\n"))]
        yield Ended("interrupted", "interrupted")
    elif failures := _FAILURE.findall(rest):
        yield journal.failure(failures[-1])
    else:
        yield from [] if replies else [journal.Said(re.sub(r"(?m)^> ?|  $", "", rest).strip("\n"))]
        yield Ended()
