"""Which program an agent's write is meant for, when a person may have started or left one behind its back."""

from __future__ import annotations

from repldrive.engine.detect.verdict import Verdict, Wants

Readers = frozenset[object]


class KnownReaders:
    def __init__(self) -> None:
        #: Those from before a person's commands of which the agent has seen nothing. Empty if it is up to date.
        self.before_person: Readers = frozenset()
        #: The person has said that they are done, and has not typed since.
        self.is_handed_back = False

    def person_writes(self, verdict: Verdict) -> None:
        """An answer starts nothing of the person's: the shell that follows a password for `sudo -i` is the agent's."""
        self.is_handed_back = False
        if verdict.wants is Wants.COMMAND:
            self.before_person = self.before_person or possible_readers(verdict)

    def agent_is_up_to_date(self) -> None:
        self.before_person = frozenset()

    def hand_back(self) -> None:
        self.before_person, self.is_handed_back = frozenset(), True


def reader_of(verdict: Verdict) -> object:
    return verdict.seen.terminal.foreground or verdict.seen.profile.name


def possible_readers(verdict: Verdict) -> Readers:
    """Whatever has the terminal, and the program whose prompt was the last."""
    last = verdict.seen.last_prompt
    return frozenset([reader_of(verdict), last.foreground or verdict.seen.profile.name] if last else [])


def is_inside_command(verdict: Verdict) -> bool:
    """What was entered at a prompt is reading the terminal, and offers no prompt of its own: `vim`, `cat`, `read`."""
    seen = verdict.seen
    if seen.is_agent or not (seen.shell_mark or (seen.first_prompt and seen.first_prompt.text)):
        return False
    if verdict.wants is Wants.COMMAND:
        return (seen.page.full_screen and seen.profile.kind != "screen") or not seen.page.before_cursor.strip()
    return verdict.wants is not Wants.NOTHING_YET
