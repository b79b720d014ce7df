"""Claude Code: `sessions/PID.json` names the conversation, `projects/*/ID.jsonl` holds it, and `ID/` its subagents."""

from __future__ import annotations

import glob
import json
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import psutil

from repldrive.programs import journal
from repldrive.programs.journal import Asked, Called, Ended, Entry, Log, Progress, Prompt, Record, Said, text_of

_STYLE = re.compile(r"\x1b\[[\d;]*m")
_PRINTED = re.compile(r"(?s)<local-command-(stdout|stderr)>(.*)</local-command-\1>")
_TOKENS_IN = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")

#: Characters of a report beyond which it may have been cut.
REPORT_LIMIT = 200
# For each tool: the input that its dialog is about, and what that dialog is called in a report or in its title.
_DIALOGS = {
    "Bash": ("command", {"Bash"}),
    "Read": ("file_path", {"Read"}),
    "Edit": ("file_path", {"Update", "Edit", "Create"}),
    "Write": ("file_path", {"Write", "Create", "Overwrite"}),
    "WebFetch": ("url", {"Fetch"}),
}
_LABELS = {label for _, labels in _DIALOGS.values() for label in labels}
# All that the model writes is indented, so only Claude can draw a rule from the first column.
_TITLE = r"^─{20,}\n (\w+)"
_BLOCK = r"(?:\A|^╌{20,}\n)((?:(?![─╌]).*\n)+)╌{20,}$"


class Reader(journal.LineJournal):
    def locate(self, process: psutil.Process) -> Log | Progress:
        folder = journal.config_folder(process, "CLAUDE_CONFIG_DIR", ".claude")
        conversation = json.loads((folder / "sessions" / f"{process.pid}.json").read_bytes())["sessionId"]
        for path in folder.glob(f"projects/*/{glob.escape(conversation)}.jsonl"):
            return Log(conversation, path, list(path.with_suffix("").glob("subagents/**/*.jsonl")))
        return Progress.NOT_BEGUN

    def is_helpers(self, record: Record) -> bool:
        return bool(record.get("isSidechain"))

    def translate(self, record: Record) -> Iterator[Entry]:
        match record:
            case {"type": "assistant", "isApiErrorMessage": True}:
                error = journal.failure(text_of(record["message"]["content"]), record.get("apiErrorStatus"))
                yield error._replace(retry_at=(record.get("quotaLimits") or {}).get("resetsAt"))
            case {"type": "assistant"}:
                yield from _of_model(record["message"], record.get("agentId", ""))
            case {"type": "user"} if not (record.get("isMeta") or record.get("isCompactSummary")):
                yield from _of_user(record, record["message"]["content"])
            case {"attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": prompt}}:
                yield Prompt(text_of(prompt), is_absorbed=True)
            case {"subtype": "turn_duration"}:
                yield Ended()
            case {"type": "system", "content": str(text)}:
                yield from _of_notice(record, text)

    def waiting(self, unanswered: list[Called]) -> list[Called]:
        """An edit waits for the calls before it, and those after it wait for the edit."""
        waiting = []
        for thread in {call.thread for call in unanswered}:
            calls = [call for call in unanswered if call.thread == thread]
            waiting += list(takewhile(lambda call: call.name not in ("Edit", "Write"), calls)) or calls[:1]
        return waiting

    def could_be_asked(self, call: Called, asked: Asked) -> bool:
        is_plan = asked.question == "Would you like to proceed?"
        if (call.name == "AskUserQuestion", call.name == "ExitPlanMode") != (asked.kind == "question", is_plan):
            return False
        if is_plan or asked.kind == "question":
            return True
        reported = re.fullmatch(r"approve (.+?)(?:: (.*))?", asked.report or "")
        label = reported[1] if reported else next(reversed(asked.parts(_TITLE)), "")
        if call.name not in _DIALOGS:
            return label not in _LABELS and (not label.endswith("(MCP)") or _may_be_of_server(call, label, asked))
        field, labels = _DIALOGS[call.name]
        if label not in (*labels, "") or not _may_be_reported(call.input[field], (reported and reported[2]) or ""):
            return False
        return call.name != "Bash" or "cannot be shown" in asked.screen or asked.may_show(_BLOCK, call.input[field])


def _may_be_of_server(call: Called, label: str, asked: Asked) -> bool:
    """Its dialog has the server's name and the tool's, and lists the input."""
    if not (call.name.startswith("mcp__") and _letters(call.name.rpartition("__")[2]) in _letters(label)):
        return False
    given = _letters(json.dumps(call.input, ensure_ascii=False))
    rows = [row for part in asked.parts(_BLOCK) for row in part.split("\n")]
    return all(_letters(row) in given for row in rows if re.fullmatch(r' \w+: "?[\w ./-]{1,40}"?', row))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _may_be_reported(text: str, subject: str) -> bool:
    """A report has one line, with a path made absolute."""
    whole, shown = "".join(text.split()), "".join(subject.split())
    if not (shown and whole.isprintable()) or len(subject) > REPORT_LIMIT:
        return True
    return whole == shown or (Path(subject).is_absolute() and Path(subject).name == Path(text).name)


def _of_model(message: Record, thread: str) -> Iterator[Entry]:
    """Each block of a message has a record of its own, which repeats the usage."""
    reason = message.get("stop_reason")
    if usage := message.get("usage"):
        tokens_in = sum(usage.get(field) or 0 for field in _TOKENS_IN)
        yield journal.Used(message["id"], tokens_in, usage["output_tokens"], usage.get("cache_read_input_tokens") or 0)
    for block in message["content"]:
        if block["type"] == "tool_use":
            yield Called(block["id"], block["name"], block["input"], thread)
        elif block["type"] == "text":
            yield Said(block["text"], is_cut=reason == "max_tokens")
            if reason == "refusal":
                yield Ended("the model refused to go on", "refused")
            elif reason in ("end_turn", "stop_sequence"):
                yield Ended()


def _of_user(record: Record, content: str | list[Record]) -> Iterator[Entry]:
    text = text_of(content)
    if results := [block for block in content if isinstance(block, dict) and block["type"] == "tool_result"]:
        for block in results:
            yield journal.Returned(block["tool_use_id"], text_of(block.get("content")), not block.get("is_error"))
    elif text.startswith("[Request interrupted"):
        is_at_tool = "tool use" in text
        yield (
            Ended("a tool call was refused or interrupted", "refused")
            if is_at_tool
            else Ended("interrupted", "interrupted")
        )
    elif _PRINTED.fullmatch(text):
        yield from _of_notice(record, text)
    elif text.startswith("<bash-stdout>") or record.get("origin", {}).get("kind", "human") != "human":
        yield journal.Notified()
    else:
        yield Prompt(_as_typed(text))


def _as_typed(text: str) -> str:
    if command := re.match(
        r"(?s)(?=<command-).*<command-name>(.*?)</command-name>(?:.*<command-args>(.*)</command-args>)?", text
    ):
        return " ".join(filter(None, command.groups()))
    return re.sub(r"(?s)\A<bash-input>(.*)</bash-input>\Z", r"!\1", text)


def _of_notice(record: Record, text: str) -> Iterator[Entry]:
    if printed := _PRINTED.fullmatch(text):
        yield Said(plain := _STYLE.sub("", printed[2]))
        yield Ended(plain, "other") if printed[1] == "stderr" else Ended()
    elif text.startswith("<command-name>"):
        yield Prompt(_as_typed(text))
    elif unknown := re.match(r"Unknown command: (\S+)", text):
        yield from (Prompt(unknown[1]), Ended(text, "other"))
    elif text.startswith("UserPromptSubmit operation blocked"):
        notice, _, prompt = text.partition("Original prompt: ")
        reason = record.get("promptSubmitEnding", {}).get("ending", {}).get("reason")
        yield from (
            Prompt(prompt),
            Ended(f"a hook blocked the prompt: {reason}" if reason else notice.strip(), "refused"),
        )
