"""Reads the log that an agent keeps for itself: a turn's exact answer, its tool calls, and what it cost.

An agent's folder has a `journal.py` with a subclass of `Journal`, or of `LineJournal` for a log of JSON lines. That
finds the log, and translates it into the entries below. Which of those belong to which turn is worked out here.
"""

from repldrive.programs.journal.asked import Asked
from repldrive.programs.journal.entries import Called, Ended, Entry, Notified, Prompt, Returned, Said, Used, failure
from repldrive.programs.journal.lines import LineJournal, Record, records_since, text_of
from repldrive.programs.journal.reader import Journal, Log, config_folder, home_in
from repldrive.programs.journal.turn import Progress, is_same_prompt

__all__ = [
    "Asked",
    "Called",
    "Ended",
    "Entry",
    "Journal",
    "LineJournal",
    "Log",
    "Notified",
    "Progress",
    "Prompt",
    "Record",
    "Returned",
    "Said",
    "Used",
    "config_folder",
    "failure",
    "home_in",
    "is_same_prompt",
    "records_since",
    "text_of",
]
