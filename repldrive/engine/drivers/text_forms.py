"""What kind of reader a text is for, and the form in which that reader takes it unaltered."""

from __future__ import annotations

import re

from repldrive.engine.detect.prompts import TAIL
from repldrive.engine.io.observer import Look
from repldrive.engine.session import Session
from repldrive.engine.text.patterns import replace, search
from repldrive.errors import InputError
from repldrive.profiles.profile import Profile
from repldrive.protocol.results import Phase
from repldrive.vt.keys import encode_paste

#: Characters that are typed, and not pasted, to a program of which nothing is known.
MAX_TYPED = 200


def is_line_editor(look: Look) -> bool:
    facts = look.facts
    if facts.profile.input_box and facts.box is not None:
        return False
    is_at_prompt = look.phase in (Phase.READY, Phase.INPUT) and not facts.has_draft
    prompt = facts.page.before_cursor if is_at_prompt else facts.last_prompt or ""
    return look.state.is_marked or facts.terminal.line_editor or bool(search(facts.profile.editor_prompt, prompt))


def takes_whole_text(look: Look) -> bool:
    """Whether a line editor can be given several lines as one command."""
    facts = look.facts
    if facts.terminal.canonical:
        return False
    if look.state.is_marked:
        return facts.page.takes_paste or bool(facts.profile.newline_key)
    return facts.page.takes_paste and not search(facts.profile.line_by_line, facts.page.before_cursor)


def check_line_limit(session: Session, text: str, look: Look) -> None:
    limit = look.facts.profile.line_limit
    if limit and (longest := max(map(len, text.split("\n")))) > limit:
        message = f"a line of {longest:,} characters cannot reach {session.name!r} whole: it keeps {limit:,}"
        raise session.error(InputError, f"{message}. Nothing was written.")


def protected(text: str, profile: Profile, literal: bool) -> str:
    if literal:
        text = replace(profile.mention, text, r"\\\g<0>")
    before = (profile.literal_prefix or "") if literal and search(profile.reads_as_command, text) else ""
    return before + text + (" " if search(profile.unsent, text[-TAIL:]) else "")


def pasted(text: str, profile: Profile, modes: set[int], literal: bool) -> str:
    limit = profile.paste_limit
    if not (profile.input_box or literal or len(text) > MAX_TYPED or "\n" in text or "\t" in text):
        return text  # to an editor such as vim, a paste is never a command
    if limit is None or literal:
        return encode_paste(text, modes)
    pieces = (
        line[start : start + limit] for line in re.findall(".*\n|.+", text) for start in range(0, len(line), limit)
    )
    return "".join(encode_paste(piece, modes) for piece in pieces)
