"""What the rules decide. Status, waits, submission, turns, tools and the panel all read this, and add nothing to it."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from repldrive.engine.detect import prompts
from repldrive.engine.detect.menu import Menu
from repldrive.engine.detect.observation import Observation
from repldrive.engine.runtime import timing
from repldrive.process.interface import Activity
from repldrive.profiles.profile import DialogRule
from repldrive.protocol.results import Certainty, Dialog, Phase


class Wants(Enum):
    """What a program is waiting for. The public `Phase` is a coarser form of this."""

    #: It is at work.
    NOTHING_YET = auto()
    COMMAND = auto()
    REST_OF_COMMAND = auto()
    #: A line of text for a command that is running.
    ANSWER = auto()
    #: "Name: " cannot be told from "Fetching: ". No wait ends here, but a caller who knows better may answer.
    PERHAPS_ANSWER = auto()
    #: Single keys, each of which is a command, as in a pager.
    KEYS = auto()
    CHOICE = auto()
    PASSWORD = auto()
    UNKNOWN = auto()
    EXITED = auto()


_PHASES = {
    Wants.NOTHING_YET: Phase.BUSY,
    Wants.COMMAND: Phase.READY,
    Wants.REST_OF_COMMAND: Phase.INPUT,
    Wants.ANSWER: Phase.INPUT,
    Wants.PERHAPS_ANSWER: Phase.UNKNOWN,
    Wants.KEYS: Phase.INPUT,
    Wants.CHOICE: Phase.DIALOG,
    Wants.PASSWORD: Phase.PASSWORD,
    Wants.UNKNOWN: Phase.UNKNOWN,
    Wants.EXITED: Phase.EXITED,
}


class Verdict(NamedTuple):
    seen: Observation
    wants: Wants
    #: The name of the rule that decided, and its reason in words.
    rule: str
    reason: str
    certainty: Certainty
    #: It is at a prompt which the shell's hook has marked.
    is_marked: bool = False
    #: For a choice: as callers see it, as it is drawn, what the profile says of it, and seconds since it appeared.
    dialog: Dialog | None = None
    menu: Menu | None = None
    dialog_rule: DialogRule | None = None
    dialog_age: float = 0.0

    @property
    def phase(self) -> Phase:
        seen = self.seen
        if self.wants is Wants.NOTHING_YET and not seen.has_started:
            return Phase.STARTING
        if self.wants is Wants.KEYS and not (seen.prompt_text or seen.shell_mark):
            return Phase.READY  # no command has put it up: the session's own program is a pager or the like
        return _PHASES[self.wants]

    @property
    def evidence(self) -> str:
        problem = self.seen.terminal.problem if self.certainty in ("inferred", "guessed") else ""
        return "guess: " * self.is_guess + self.reason.format(seen=self.seen) + f" ({problem})" * bool(problem)

    @property
    def is_guess(self) -> bool:
        return self.certainty == "guessed"

    @property
    def is_incomplete(self) -> bool:
        return self.wants is Wants.REST_OF_COMMAND

    @property
    def takes_text(self) -> bool:
        return self.wants in (Wants.COMMAND, Wants.REST_OF_COMMAND, Wants.ANSWER, Wants.PERHAPS_ANSWER)

    @property
    def has_edited_line(self) -> bool:
        """It is at a prompt, and keys have left something on the line."""
        is_at_prompt = self.wants is Wants.COMMAND and not (self.seen.is_agent or self.seen.page.full_screen)
        return is_at_prompt and prompts.shows_edited_line(self.seen, self.is_marked)

    @property
    def may_predate_keys(self) -> bool:
        """It is at a prompt whose line has yet to show what the last keys did."""
        seen = self.seen
        if self.wants is not Wants.COMMAND or not seen.has_loose_keys or seen.is_agent:
            return False
        return seen.terminal.activity is not Activity.READING and seen.untouched_for < timing.SETTLE

    @property
    def refuses_text(self) -> bool:
        return self.wants in (Wants.KEYS, Wants.CHOICE, Wants.PASSWORD)

    @property
    def has_stopped(self) -> bool:
        """It will do no more until it is given something. Every wait for a program ends at this."""
        seen = self.seen
        match self.wants:
            case Wants.NOTHING_YET | Wants.PERHAPS_ANSWER | Wants.UNKNOWN:
                return False
            case Wants.CHOICE:  # it must be whole, and listening
                return self.dialog_age >= (timing.SETTLE if self.menu or self.dialog_rule else timing.SILENCE)
            case Wants.PASSWORD:  # the reader of the last one may not have turned the echo back on yet
                return seen.terminal.activity is Activity.READING or seen.untouched_for > timing.PROMPT_HOLD
            case Wants.REST_OF_COMMAND if not self.is_marked:  # IPython repaints such a row as it accepts its text
                is_confirmed = seen.terminal.is_watched or seen.terminal.line_editor
                return is_confirmed or seen.row_steady_for >= timing.PROMPT_HOLD
        return True
