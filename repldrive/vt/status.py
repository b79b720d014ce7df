"""OSC 7501, the Program Status Protocol: a program's own word on whether it is busy."""

from __future__ import annotations

import base64
import re
from typing import NamedTuple

#: The protocol's limit.
MAX_REPORT_BYTES = 4096

_STATES = {"idle", "working", "done", "blocked", "error", "clear"}
_KINDS = {"permission", "question", "auth"}
_is_name = re.compile(r"[A-Za-z0-9_.+-]{1,32}").fullmatch
_has_control = re.compile(r"[\x00-\x1f\x7f-\x9f]").search


class Report(NamedTuple):
    state: str
    #: Why it is blocked.
    kind: str | None
    app: str | None
    message: str
    #: The screen's version when this arrived.
    version: int


def parse_report(body: str, version: int) -> Report | None:
    """None for a report that is malformed, or about a sub-task and not the program."""
    pairs = {key.strip(): value.strip() for key, equals, value in (p.partition("=") for p in body.split(":")) if equals}
    if len(body.encode()) > MAX_REPORT_BYTES or pairs.get("state") not in _STATES or "id" in pairs:
        return None
    try:
        message, title = (_decode(pairs.get(key, "")) for key in ("msg", "title"))
    except ValueError:
        return None
    if _has_control(message + title):
        return None
    state, kind, app = pairs["state"], pairs.get("kind"), pairs.get("app", "")
    return Report(
        state, kind if state == "blocked" and kind in _KINDS else None, app if _is_name(app) else None, message, version
    )


def _decode(text: str) -> str:
    return base64.b64decode(text + "=" * (-len(text) % 4), validate=True).decode()
