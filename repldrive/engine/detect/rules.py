"""The one judge: a table of named rules, strongest first. The first that applies decides what a program wants.

The order is that of trust: the program's own word, a dialog, the system's view, the profile, a prompt at the cursor,
and silence. A new rule needs a trace in tests/traces in which it decides; docs/architecture.md has the steps.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from repldrive.engine.detect import (
    dialogs,
    key_screens,
    pagers,
    prompt_changes,
    prompts,
    questions,
    readers,
    reports,
    shells,
    silence,
)
from repldrive.engine.detect.boundaries import Kind
from repldrive.engine.detect.observation import Observation
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.process.interface import Activity
from repldrive.protocol.results import Certainty

Condition = Callable[[Observation], object]


class Rule(NamedTuple):
    name: str
    certainty: Certainty
    #: In words that a user will read. `{seen...}` is filled in from the observation.
    reason: str
    applies: Condition
    wants: Wants | Callable[[Observation], Wants]


class Group(NamedTuple):
    """Rules that are tried only if one condition holds."""

    applies: Condition
    rules: list[Rule]


def _always(seen: Observation) -> bool:
    return True


def _shell_wants(seen: Observation) -> Wants:
    kind = seen.shell_mark and seen.shell_mark.kind
    return Wants.REST_OF_COMMAND if kind is Kind.CONTINUATION else Wants.COMMAND


#: The one rule whose verdict `is_marked`.
SHELL_PROMPT = "shell-prompt"
#: For a plain sh whose prompt, and the marks in it, a command has replaced. The shell's driver puts them back.
MARKS_LOST = "marks-lost"
#: The driver presses it again before it types anything.
CTRL_C_PUT_OFF = "ctrl-c-put-off"
PRINTED_AT_PROMPT = "printed-at-prompt"
#: By these the program wants a command, though what is at the cursor is not its prompt.
OFF_THE_PROMPT = (MARKS_LOST, CTRL_C_PUT_OFF, PRINTED_AT_PROMPT)
#: A turn goes through its pages.
PAGER = "pager"
#: A form draws its answer, and does not echo it.
FIELD = "field"
#: A continuation prompt that no profile describes.
SECOND_PROMPT = "second-prompt"

# Each row: name, certainty and reason; then when it applies, and what the program then wants.
# fmt: off
RULES = [
    Group(_always, [
        Rule("exit", "observed", "the program exited",
             lambda seen: seen.has_exited, Wants.EXITED),
        Rule(CTRL_C_PUT_OFF, "inferred", "a line editor has echoed Ctrl-C, and not acted on it",
             readers.has_put_off_ctrl_c, readers.interrupted_editor_wants),
    ]),
    Group(reports.shell_has_terminal, [
        Rule("shell-prompt-coming", "reported", "the shell is on its way to its prompt",
             reports.shell_is_not_reading_yet, Wants.NOTHING_YET),
        Rule("shell-question", "reported", "the shell marks a question (OSC 133)",
             reports.shell_asks, Wants.ANSWER),
        Rule(SHELL_PROMPT, "reported", "the shell marks its prompt (OSC 133)",
             reports.shell_prompts, _shell_wants),
    ]),
    Group(_always, [
        Rule("early-box", "inferred", "the input box is drawn, but a dialog may still follow",
             silence.box_is_early, Wants.NOTHING_YET),
        Rule("reports-dialog", "reported", "the program reports blocked (OSC 7501)",
             dialogs.is_reported, Wants.CHOICE),
        Rule("dialog", "inferred", "a dialog is waiting on the screen",
             dialogs.is_on_screen, Wants.CHOICE),
    ]),
    Group(reports.is_about_now, [
        Rule("background-jobs", "inferred", "the turn is over, with {seen.report.message} (OSC 7501)",
             reports.only_jobs_remain, Wants.COMMAND),
        Rule("reports-work", "reported", "the program reports {seen.report.state} (OSC 7501)",
             reports.is_at_work, Wants.NOTHING_YET),
        Rule("box-covered", "inferred", "the program reports {seen.report.state} (OSC 7501), but hides its input box",
             reports.box_is_covered, Wants.CHOICE),
        Rule("report-not-drawn", "inferred", "the program reports {seen.report.state}, but has not drawn that yet",
             reports.screen_trails, Wants.NOTHING_YET),
        Rule("reports-rest", "reported", "the program reports {seen.report.state} (OSC 7501)",
             _always, Wants.COMMAND),
    ]),
    Group(_always, [
        Rule("echo-off", "observed", "the terminal reads a line with echo off",
             prompts.reads_hidden_line, Wants.PASSWORD),
        Rule("password-prompt", "inferred", "the prompt at the cursor asks for a password",
             prompts.masks_a_password, Wants.PASSWORD),
        Rule("first-glyph", "inferred", "❯ is alone on its row",
             prompts.starts_with_glyph, Wants.COMMAND),
        Rule(MARKS_LOST, "inferred", "the shell waits at a prompt that has lost its marks",
             readers.shell_has_lost_marks, Wants.COMMAND),
        Rule("input-unread", "observed", "the program has not read its input yet",
             lambda seen: seen.terminal.unread, Wants.NOTHING_YET),
        Rule("peeking", "guessed", "a prompt has stood for long, though nothing is seen to read",
             readers.may_be_peeking, Wants.COMMAND),
        Rule("kernel-working", "observed", "the kernel shows nothing reading the terminal",
             lambda seen: seen.terminal.activity is Activity.WORKING, Wants.NOTHING_YET),
        Rule("loading", "inferred", "it has taken the terminal, and drawn nothing yet",
             silence.is_loading, Wants.NOTHING_YET),
        Rule(PAGER, "inferred", "a pager waits for a key",
             pagers.is_waiting, Wants.KEYS),
        Rule(FIELD, "inferred", "a form shows a question, and a place to type",
             questions.shows_field, questions.field_wants),
        Rule(PRINTED_AT_PROMPT, "inferred", "something has printed a line since the prompt, which is still waiting",
             prompt_changes.has_printed_at_prompt, Wants.COMMAND),
        Rule("new-shell", "inferred", "a shell that has no hook is at its prompt",
             shells.is_at_new_prompt, Wants.COMMAND),
        Rule(SECOND_PROMPT, "inferred", "the program reads on, and is not at its usual prompt",
             prompt_changes.asks_for_rest, prompt_changes.second_prompt_wants),
        Rule("new-prompt", "inferred", "the kernel shows the program reading, at what looks like a new prompt",
             readers.reads_at_new_prompt, Wants.COMMAND),
        Rule("kernel-reading", "observed", "the kernel shows the program reading the terminal",
             lambda seen: seen.terminal.activity is Activity.READING, readers.reader_wants),
        Rule("kernel-polling", "inferred", "the kernel shows a command watching the terminal",
             readers.polls_for_a_line, Wants.ANSWER),

        Rule("box-gone", "inferred", "the input box has given way to something else",
             silence.box_has_gone, Wants.CHOICE),
        Rule("profile-busy", "inferred", "the {seen.profile.name} profile's busy rule matches",
             lambda seen: seen.looks_busy, Wants.NOTHING_YET),
        Rule("any-agent", "guessed", "an input box is on the screen, and all around it has come to rest",
             lambda seen: seen.undescribed and seen.box is not None, Wants.COMMAND),
        Rule("input-box", "inferred", "the {seen.profile.name} profile's input box is on the screen",
             lambda seen: seen.box is not None, Wants.COMMAND),
        Rule("continuation", "inferred", "the program waits for the rest of a command",
             prompts.is_at_new_continuation, Wants.REST_OF_COMMAND),
        Rule("profile-ready", "inferred", "the {seen.profile.name} profile's ready rule matches",
             prompts.matches_profile_ready, Wants.COMMAND),
        Rule("profile-not-ready", "inferred", "the {seen.profile.name} profile's ready rule does not match",
             lambda seen: seen.knows_its_prompt, Wants.NOTHING_YET),
    ]),
    Group(prompts.is_at_new_prompt, [
        Rule("prompt-in-doubt", "inferred", "the prompt at the cursor may be output, or only part of one",
             lambda seen: seen.row_steady_for < readers.time_to_believe_prompt(seen), Wants.NOTHING_YET),
        Rule("prompt-has-stood", "guessed", "a prompt has stood for long, though the terminal is not as it was",
             readers.prompt_may_be_output, readers.doubtful_prompt_wants),
        Rule("prompt", "inferred", "there is a prompt at the cursor",
             _always, Wants.COMMAND),
    ]),
    Group(_always, [
        Rule("new-edit", "inferred", "a line editor has asked for bracketed paste",
             readers.editor_has_drawn, readers.editor_wants),
        Rule("editor-question", "inferred", "a line editor shows a question",
             readers.editor_asks, readers.asker_wants),
        Rule("computing", "inferred", "the system shows the program using the processor",
             readers.is_computing, Wants.NOTHING_YET),
        Rule("question", "guessed", "the text at the cursor may be a question",
             readers.question_has_stood, readers.asker_wants),
        Rule("question-above", "guessed", "the row above the cursor may be a question",
             readers.question_stands_above, readers.row_above_wants),

        Rule("timed-redraws", "guessed", "it waits for a key between redraws",
             silence.redraws_on_a_timer, silence.screen_wants),
        Rule("no-prompt", "inferred", "there is no prompt at the cursor",
             lambda seen: seen.quiet_for < silence.time_to_guess(seen), Wants.NOTHING_YET),
        Rule("silent-screen", "guessed", "a full-screen program has stopped drawing",
             lambda seen: seen.page.full_screen, silence.screen_wants),
        Rule("silence", "guessed", "it has fallen silent, and has no usual prompt to wait for",
             silence.no_prompt_is_due, Wants.COMMAND),
        Rule("silent-editor", "guessed", "a line editor has fallen silent, and is not at its usual prompt",
             lambda seen: seen.terminal.line_editor and seen.terminal.activity is not Activity.POLLING, Wants.ANSWER),
        Rule("prompt-missing", "inferred", "it has fallen silent, but the prompt has not come back",
             _always, Wants.UNKNOWN),
    ]),
]

#: Of a program that the rules above find waiting, or silent: whether a letter would be a command to it, and not text.
KEY_RULES = [
    Rule("any-key", "inferred", "it waits for a single key",
         key_screens.wants_any_key, Wants.KEYS),
    Rule("options", "inferred", "the screen shows options to pick with keys",
         key_screens.shows_options, Wants.KEYS),
    Rule("no-text-cursor", "inferred", "it waits for keys, and shows no place to type",
         key_screens.has_no_text_cursor, Wants.KEYS),
]
# fmt: on
_SURE_OF_TEXT = (FIELD, SECOND_PROMPT, PRINTED_AT_PROMPT)


def decide(seen: Observation) -> Verdict:
    rule = next(rule for group in RULES if group.applies(seen) for rule in group.rules if rule.applies(seen))
    wants = rule.wants if isinstance(rule.wants, Wants) else rule.wants(seen)
    verdict = Verdict(seen, wants, rule.name, rule.reason, rule.certainty, is_marked=rule.name == SHELL_PROMPT)
    if wants is Wants.CHOICE:
        dialog, menu, dialog_rule = dialogs.describe(seen)
        return verdict._replace(dialog=dialog, menu=menu, dialog_rule=dialog_rule)
    if rule.name == PAGER:
        return verdict._replace(dialog=dialogs.without_options(seen, seen.page.before_cursor.strip(), "pager"))
    if rule.name in _SURE_OF_TEXT or verdict.is_marked:
        return verdict
    if key_screens.may_take_only_keys(verdict):
        for rule in KEY_RULES:
            if rule.applies(seen) and (wants is not Wants.UNKNOWN or key_screens.is_surely_waiting(seen)):
                return _for_keys(seen, rule, "guessed" if verdict.is_guess else rule.certainty)
    is_asking = wants is Wants.COMMAND and verdict.rule not in OFF_THE_PROMPT and questions.is_no_prompt(seen)
    return verdict._replace(wants=Wants.ANSWER) if is_asking else verdict


def _for_keys(seen: Observation, rule: Rule, certainty: Certainty) -> Verdict:
    verdict = Verdict(seen, Wants.KEYS, rule.name, rule.reason, certainty)
    if seen.is_agent or seen.profile.kind == "screen" or not (menu := dialogs.faint_menu(seen)):
        return verdict
    return verdict._replace(wants=Wants.CHOICE, dialog=dialogs.of_menu(seen, menu), menu=menu)
