"""Messages that say what to do next. Each front end has its own name for a call, so advice is a part of its own.

A message is put together from its parts for each front end. No finished text is searched, so what it quotes of the
user's stays as it is.
"""

from __future__ import annotations


class Advice:
    """One way on, as the library, a command and a tool put it. In a command, {} is the session's name."""

    def __init__(self, library: str, command: str | None = None, tool: str | None = None) -> None:
        self.library, self.command, self.tool = library, command or library, tool or library


class Message(str):
    """As a str, it has the library's wording."""

    parts: list[str | Advice]

    def __new__(cls, *parts: str | Advice) -> Message:
        self = super().__new__(cls, "".join(part if isinstance(part, str) else part.library for part in parts))
        self.parts = [each for part in parts for each in (part.parts if isinstance(part, Message) else [part])]
        return self


def sentences(*parts: str) -> Message:
    """Those that are not empty, with a space between."""
    return Message(*[each for part in parts if part for each in (" ", part)][1:])


def in_commands(message: str, session: str) -> str:
    return "".join(part if isinstance(part, str) else part.command.format(session) for part in Message(message).parts)


def in_tools(message: str) -> str:
    return "".join(part if isinstance(part, str) else part.tool for part in Message(message).parts)


def left_out(message: str) -> str:
    """For a person at the panel, who makes no calls: the sentences before the first that gives advice."""
    parts = Message(message).parts
    first = next((at for at, part in enumerate(parts) if isinstance(part, Advice)), None)
    text = "".join(map(str, parts[:first]))
    return text if first is None else text[: text.rfind(". ") + 1] or str(message)


FINISH = Advice("finish()", "`finish {}`", "terminal_wait")
INTERRUPT = Advice("interrupt()", "`interrupt {}`", "terminal_key C-c")
CANCEL = Advice("cancel()", "`cancel {} TURN`")
KILL = Advice("kill()", "`kill {}`", "terminal_close")
ENTER = Advice("send_enter()", "`keys {} Enter`", "terminal_key Enter")
KEYS = Advice("send_keys", "`keys {} KEY`", "terminal_key")
TEXT = Advice("send_text", "`send {} TEXT --no-enter`", "terminal_send with submit=false")
COMMAND = Advice("send_command", "`send {} TEXT`", "terminal_send")
ANSWER = Advice(
    'answers={"words of the question": "text"}, send_command', "--answer TEXT=ANSWER, `send {} TEXT`", "terminal_send"
)
TYPE_AHEAD = Advice("type_ahead=True", "--type-ahead", "terminal_send with submit=false")
CHOOSE = Advice(
    'choose(label), or pass answers={"text on the dialog": "label"}',
    "`choose {} LABEL`, or add --answer TEXT=LABEL",
    "terminal_send and an option's label",
)
GIVE_SECRET = Advice(
    "Give it with send_secret(text).",
    "Give it with `send {0} - --secret`, or in `attach {0}`.",
    "Only the person can type it.",
)
PATTERN = Advice("pass re.compile(...)", "use --pattern")
ANYWHERE = Advice("anywhere=True", "--anywhere")
HISTORY = Advice("history=", "--history")
READY_PROFILE = Advice("profile=Profile(ready=...)", "--profile FILE")
PASSWORD_PROFILE = Advice("Profile(password=...)", "--profile FILE")
ERROR_PROFILE = Advice('profile=Profile(error=...), or for a shell Profile(status_probe="echo $?")', "--profile FILE")
