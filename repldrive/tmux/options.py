"""The options of one server, session, window or pane."""

from __future__ import annotations

import re

from repldrive.tmux import keys
from repldrive.tmux.option_table import OPTIONS, Level, Option
from repldrive.tmux.text import TmuxError, number

Array = dict[int, str]
Value = str | Array

#: What separates the items of each kind of array. A hook is one item.
SEPARATORS = {"list": ",", "words": "[ ,]", "hook": ""}

_COLOUR = (
    r"#[0-9a-f]{6}|(?:colou?r)?(?:1?[0-9]{1,2}|2[0-4][0-9]|25[0-5])|default|terminal|none"
    # X11's hundreds of names are told by their stems.
    r"|[a-z ]*(?:black|red|green|yellow|blue|magenta|cyan|white|gr[ae]y|orange|pink|purple|violet|brown|gold|salmon"
    r"|coral|turquoise|orchid|khaki|aqua|navy|maroon|olive|teal|silver|lime|indigo|crimson|tan|plum|tomato|beige|ivory"
    r"|wheat|snow|lavender|azure|sienna|chocolate|firebrick|chartreuse|fuchsia|thistle|bisque|linen|peru)[a-z ]*\d*"
)
_ATTRIBUTE = (
    r"(?:no)?(?:acs|bright|bold|dim|(?:double-|curly-|dotted-|dashed-)?underscore|blink|reverse|hidden|italics"
    r"|strikethrough|overline|none|default|ignore|list|range|align)|(?:push|pop)-default"
)
_STYLE_PART = re.compile(rf"(?:[fb]g|fill)=(?:{_COLOUR})|(?:align|list|range)=.+|(?:(?:{_ATTRIBUTE})\|?)*", re.I)
_FLAGS = {"1": "on", "on": "on", "yes": "on", "0": "off", "off": "off", "no": "off"}


class Options:
    def __init__(self, parent: Options | None = None) -> None:
        self.parent = parent
        self.own: dict[str, Value] = {}
        #: Those that a command has set here, even to their defaults.
        self.given: set[str] = set()

    @classmethod
    def defaults(cls, *levels: Level) -> Options:
        made = cls()
        made.own = {name: default(option) for name, option in OPTIONS.items() if option.level in levels}
        return made

    def find(self, name: str) -> Value | None:
        return self.own[name] if name in self.own else self.parent.find(name) if self.parent else None

    def __getitem__(self, name: str) -> str:
        found = self.find(name)
        return found if isinstance(found, str) else ""

    def was_set(self, name: str) -> bool:
        return name in self.given or bool(self.parent and self.parent.was_set(name))

    def is_on(self, name: str) -> bool:
        return self[name] == "on"

    def items(self, name: str) -> list[str]:
        found = self.find(name)
        return [item for _, item in sorted(found.items())] if isinstance(found, dict) else []


def default(option: Option) -> Value:
    if option.kind not in SEPARATORS:
        return option.default
    return dict(enumerate(option.default.split("\n") if "\n" in option.default else split(option, option.default)))


def split(option: Option, text: str) -> list[str]:
    separator = SEPARATORS[option.kind]
    return [item for item in (re.split(separator, text) if separator else [text]) if item]


def split_index(word: str) -> tuple[str, int | None]:
    found = re.fullmatch(r"(.+)\[([0-9]{1,9})\]", word)
    return (found[1], int(found[2])) if found else (word, None)


def resolve(word: str) -> tuple[str, int | None]:
    """The whole name, and the index after it."""
    name, index = split_index(word)
    if name.startswith("@") and "[" not in name:
        return name, index
    name = re.sub(r"-color(s?)$", r"-colour\1", name)
    names = [name] if name in OPTIONS else [known for known in OPTIONS if name and known.startswith(name)]
    if len(names) != 1:
        raise TmuxError(f"{'ambiguous' if names else 'invalid'} option: {word}")
    return names[0], index


def checked(option: Option, text: str | None, before: str) -> str:
    """The value as it is kept and shown. With no text, a flag or a choice is toggled."""
    if option.kind == "flag":
        if text and text.lower() not in _FLAGS:
            raise TmuxError(f"bad value: {text}")
        return _FLAGS[text.lower()] if text else "off" if before == "on" else "on"
    if option.kind == "choice":
        if text is None:
            at = option.choices.index(before)
            return option.choices[1 - at if at < 2 else at]
        if text not in option.choices:
            raise TmuxError(f"unknown value: {text}")
    if text is None:
        raise TmuxError("empty value")
    match option.kind:
        case "number":
            return str(number("value is", text, option.low, option.high, after=f": {text}"))
        case "key":
            if text.lower() != "none" and not keys.canonical(text):
                raise TmuxError(f"bad key: {text}")
            return keys.canonical(text) or "None"
        case "size" if not re.fullmatch(r"[0-9]{1,9}x[0-9]{1,9}", text):
            raise TmuxError(f"value is invalid: {text}")
        case "colour" if len(text) > _LONGEST_PART or not re.fullmatch(_COLOUR, text, re.I):
            raise TmuxError(f"bad colour: {text}")
        case "style" if "#{" not in text and not all(map(_is_style, re.split(r"[ ,\n]+", text))):
            raise TmuxError(f"invalid style: {text}")
    return text


_LONGEST_PART = 64


def _is_style(part: str) -> bool:
    return len(part) <= _LONGEST_PART and bool(_STYLE_PART.fullmatch(part))
