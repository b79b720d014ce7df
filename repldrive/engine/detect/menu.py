"""A menu as it was read off the screen, and the parts that menus of every look have."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from repldrive.engine.detect import frames
from repldrive.engine.detect.frames import ANSWERED, ASKING, Span
from repldrive.engine.detect.page import Page
from repldrive.vt.style import Style

#: Rows with text that may follow a menu that is still waiting, outside its frame.
MAX_FOOTER = 6
#: Rows above a menu that count as its text, unless the program has a screen of its own.
MAX_HEADING = 30
#: Options that a numbered list shows before it begins to scroll.
LEAST_PAGE = 7

MARGIN = r"[ │┃|]*"
POINTER = re.compile(rf"^({MARGIN})([❯›»▶►▸>●◉→*]|\([*•]\))(?: +|(?=[◯◉○●◻◼] ))(?:[✓✔] )?(?=\S)", re.MULTILINE)
#: A checkbox or a radio button. The group is there if it is empty.
TICK = re.compile(r"(?:([◯○◻☐□⬡]|\[ \]|\( \))|[◉●◼☑☒■⬢]|\[[x*X✓✔]\]|\([*•xX]\)) +(?=\S)")
NUMBER = re.compile(r"\d+[.)] +")
RULE = re.compile(r" *[╭╰┌└]?[─━═▔]{10,}").match
#: How many options a search has left, as in "3/31".
COUNTER = re.compile(r"\W*(?:\S+ +)?\d+/\d+(?: \(\d+\))?[ ─]*$").match
#: A row that tells of keys, or of more options, and is none itself.
IS_HINT = re.compile(
    r"(?i)(?:press |use |\()?(?:enter|esc|space|tab|↑/?↓|arrows?(?: keys)?) to |↑.?↓|\(.*(?:arrow|more choices).*\)$"
    r"|(?:\.\.\.|…|[─-]{3,}.*|\d+/\d+[ ─]*)$"
).match

IsEarlier = Callable[[int], bool]


class Menu(NamedTuple):
    options: list[str]
    selected: int
    #: Heading, options and footer.
    text: str
    heading: str
    bottom: int
    #: The screen's version when an option's row last changed.
    version: int
    #: For each option, whether it is ticked; None if it has no checkbox or radio button.
    ticks: list[bool | None]
    #: For each option, the number that it is shown with, or "".
    numbers: list[str]
    #: The start of its heading may be missing.
    is_cut: bool = False
    #: It asks a question and numbers its options, so it could be answered by a typed line.
    is_typed: bool = False
    #: Any number of options can be ticked.
    is_multiple: bool = False
    is_sideways: bool = False
    #: Nothing but a style sets it apart from output.
    is_faint: bool = False
    #: Where a second column begins in each label, as for whiptail's tags and their texts; or 0.
    second_column: int = 0
    #: Enter only ticks an option, so it is confirmed by its box's first button.
    needs_button: bool = False
    #: It may have more options than it shows.
    may_scroll: bool = False

    @property
    def label(self) -> str:
        return self.options[self.selected]

    @property
    def subject(self) -> str:
        """The heading, less what changes with the highlight: a hint that goes at the first key, or the label."""
        lead = ASKING(self.heading)
        return re.split(r"[?:(›‣»…\n]", self.heading[lead.end() :])[0].strip() if lead else self.heading

    def may_have(self, subject: str) -> bool:
        """A heading may scroll off the screen with its list, and come back."""
        return self.subject.endswith(subject) or subject.endswith(self.subject)

    @property
    def identity(self) -> tuple[str, ...]:
        """The same wherever the pointer is, until the list scrolls."""
        return (self.subject, *self.options)

    @property
    def checked(self) -> list[str]:
        return [option for option, tick in zip(self.options, self.ticks, strict=True) if tick and self.is_multiple]


def without_number(label: str) -> str:
    number = NUMBER.match(label)
    return label[number.end() :] if number else label


def tick_of(text: str) -> bool | None:
    found = TICK.match(without_number(text))
    return not found[1] if found else None


def label_of(page: Page, option: Span) -> str:
    """A hint in fainter letters may follow it while it is highlighted."""
    styles, end = page.styles(option.y), option.end
    while end > option.start and (is_faint(styles[end - 1]) or page.lines[option.y][end - 1] == " "):
        end -= 1
    text = page.lines[option.y][option.start : end]
    has_hint = re.match(r" +(?:\(|- )", page.lines[option.y][end:]) and re.search(r"\w", TICK.sub("", text))
    text = without_number(text if has_hint else option.text)
    box = TICK.match(text)
    return re.sub(r" +[✓✔]$", "", without_number(text[box.end() :]) if box else text)


def is_faint(style: Style) -> bool:
    return style.dim or style.fg == 8


def takes_several(options: list[Span], text: str, pointed: str) -> bool:
    """Round buttons serve for both kinds. A radio button follows a pointer, and needs no hint of the space bar."""
    boxes = [found for option in options if (found := TICK.match(without_number(option.text)))]
    if not boxes or boxes[0][0][0] not in "(◯○◉●":
        return bool(boxes)
    pointer = POINTER.match(pointed)
    if pointer and tick_of(pointed[pointer.end() :]) is False:
        return True
    return sum(not box[1] for box in boxes) > 1 or (boxes[0][0][0] != "(" and bool(re.search(r"(?i)\bspace", text)))


def assemble(page: Page, options: list[Span], selected: int, is_earlier: IsEarlier) -> Menu | None:
    """None if so much follows the options that they cannot be waiting."""
    lines, first, last = page.lines, options[0].y, options[-1].y
    footer = [line for line in lines[last + 1 :] if line.strip()]
    if sum(line.lstrip()[0] not in frames.SIDES for line in footer) > MAX_FOOTER and not page.full_screen:
        return None
    is_sideways = first == last and len(options) > 1
    lead = lines[first][: options[0].start] if is_sideways else ""
    top = first if ASKING(lead) else _heading_top(page, first, options[selected].y, is_earlier)
    text = unframed(lines[top : last + 1] + footer[:MAX_FOOTER])
    if page.full_screen:
        is_cut = not top and bool(lines[0]) and last >= len(lines) - 1 - MAX_FOOTER
    else:
        is_cut = 0 < top == first - MAX_HEADING
    numbers = [found[0].rstrip(".) ") if (found := NUMBER.match(option.text)) else "" for option in options]
    is_counted = (
        numbers[0] == "1" and len(options) < LEAST_PAGE and not re.search(r"[↑↓▼](?!.?↓)|\.\.\.$|\bmore\b", text)
    )
    return Menu(
        options=[label_of(page, option) for option in options],
        selected=selected,
        text=text,
        heading=unframed([*lines[top:first], lead]),
        bottom=last,
        version=max(page.row_version(option.y) for option in options),
        ticks=[tick_of(option.text) for option in options],
        numbers=numbers,
        is_cut=is_cut,
        is_multiple=takes_several(options, text, lines[options[selected].y]),
        is_sideways=is_sideways,
        may_scroll=len(options) > 2 and not (is_sideways or is_counted),
    )


def _heading_top(page: Page, first_option: int, pointed: int, is_earlier: IsEarlier) -> int:
    """An answer is picked by the heading, so it must not reach into an earlier dialog or command."""
    lines, full_screen = page.lines, page.full_screen

    def has_pointer(y: int) -> bool:
        is_quoted = lines[y].lstrip().startswith("│") and not lines[pointed].lstrip().startswith("│")
        return bool(POINTER.match(lines[y])) and not (is_quoted or COUNTER(lines[y]))

    above = range(first_option - 1, -1 if full_screen else max(first_option - MAX_HEADING, 0) - 1, -1)
    stop = next((y for y in above if RULE(lines[y]) or has_pointer(y) or ASKING(lines[y])), None)
    if stop is not None and RULE(lines[stop]):
        return stop + 1
    if stop is not None and ASKING(lines[stop]) and not any(map(is_earlier, range(stop, first_option))):
        return stop
    top = next((y + 1 for y in above if y == stop or is_earlier(y) or ANSWERED(lines[y])), above[-1] if above else 0)
    if stop is not None:  # an earlier menu's outcome comes before this one's question
        question = next((y for y in range(first_option - 1, top, -1) if "?" in lines[y]), top)
        # A full-screen program leaves no earlier menu, and sets a dialog apart from what is above it.
        gaps = (y for y in range(question, top + 1, -1) if full_screen and not (lines[y - 1] or lines[y - 2]))
        top = next(gaps, question)
    return top


def unframed(lines: list[str]) -> str:
    return "\n".join(line.strip(" │┃") for line in lines if not RULE(line)).strip()
