"""Puts a trace's calls together again. The parts of one are spread over its events."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import msgspec

from repldrive.engine.io import trace
from repldrive.engine.io.tracer import TRACED_CALLS, UNDISCLOSED
from repldrive.engine.sharing.calls import Call
from repldrive.errors import InputError
from repldrive.protocol.requests import Actor

_REQUESTS = {kind.__name__: kind for kind in TRACED_CALLS}
_STAND_INS = {"text": UNDISCLOSED, "keys": ["?"]}
#: These depend on the program, and not on a call's text, so they come again with any text.
_REFUSALS = (
    "BlockedError",
    "HumanRequiredError",
    "NotReadyError",
    "NotSubmittedError",
    "WaitTimeoutError",
    "ExitedError",
)


@dataclass
class TracedCall:
    actor: Actor
    fields: dict[str, Any]
    disclosed: list[dict[str, Any]] = field(default_factory=list)
    outcome: str | None = None
    was_queued: bool = False

    def build(self, session: str) -> Call | None:
        """None if it is damaged."""
        try:
            kind = _REQUESTS[self.fields["type"]]
            fields = {name: value for name, value in _STAND_INS.items() if name in kind.__struct_fields__}
            fields |= self.fields | {"session": session}
            for more in self.disclosed:
                fields |= {name: fields[name] | value if name == "answers" else value for name, value in more.items()}
            return Call(self.actor, msgspec.convert(fields, kind))
        except (LookupError, TypeError, msgspec.ValidationError, InputError):
            return None

    def depends_on_lost_text(self, call: Call) -> bool:
        has_text = any(getattr(call.request, name, None) is not None for name in _STAND_INS)
        is_disclosed = any(name in more for more in self.disclosed for name in _STAND_INS)
        return has_text and not is_disclosed and self.outcome is not None and not self.outcome.endswith(_REFUSALS)


def gather(events: list[trace.Event]) -> dict[int, TracedCall]:
    calls: dict[int, TracedCall] = {}
    for event in events:
        match event:
            case trace.Call():
                calls[event.id] = TracedCall(event.actor, event.request)
            case trace.Disclosure() if event.call in calls:
                calls[event.call].disclosed.append(event.fields)
            case trace.Queued() if event.call in calls:
                calls[event.call].was_queued = True
            case trace.Return() if event.call in calls:
                calls[event.call].outcome = event.outcome
    return calls
