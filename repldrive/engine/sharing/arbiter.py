"""Decides who may write to a session: the lease, the queue and the access level.

It is a pure state machine. It knows no clock, screen or request: it is told the time, and whether a person has left
text on the line.
"""

from __future__ import annotations

import bisect
import math
from dataclasses import dataclass
from typing import Literal

from repldrive.protocol.results import Access

#: Seconds after a person's last keystroke at which the keyboard returns to the agent.
LEASE = 3.0
#: Seconds for which a kept keyboard outlasts its viewer: time to reload a page, or for a network to come back.
GRACE = 60.0

Refusal = Literal["cancelled", "overtaken", "observe", "sealed"]


@dataclass(eq=False)
class Ticket:
    """One request of an agent's that wants the keyboard. Later requests have greater ids."""

    id: int
    #: It is an interrupt, which throws an unfinished line away and so cannot fuse with it.
    clears_line: bool = False
    #: It is a command that waits for the program's prompt, behind any other such command.
    needs_prompt: bool = False
    #: That wait has grown long, and what the program needs may be another caller's key.
    is_stalled: bool = False
    #: It has had to wait for a person.
    was_held: bool = False
    #: It has the keyboard and is about to write, or has begun to. A person waits for that.
    is_firm: bool = False
    refusal: Refusal | None = None


class Arbiter:
    def __init__(self, access: Access) -> None:
        self.access = access
        self.usual_lease = self.lease = LEASE
        self.lease_ends_at = -math.inf
        #: Writes of people that are under way.
        self.people_writing = 0
        #: Until when a person keeps the keyboard, whatever the lease; and the viewers who prolong that.
        self.kept_until = -math.inf
        self.keepers = 0
        self.line_is_unfinished = False
        self.holder: Ticket | None = None
        self._queue: list[Ticket] = []
        # They have left the queue and are not over. What was queued after them waits, as their caller would have.
        self._running: set[Ticket] = set()

    # The person

    def person_has_keyboard(self, now: float) -> bool:
        return self.people_writing > 0 or now < self.lease_ends_at or self.is_kept(now)

    def is_kept(self, now: float) -> bool:
        return now < self.kept_until or (self.keepers > 0 and self.kept_until > -math.inf)

    def keep(self, now: float) -> None:
        self.kept_until = now + GRACE

    def take(self, now: float, lease: float | None = None) -> None:
        if lease is not None:
            self.lease = lease
        elif not self.person_has_keyboard(now):
            self.lease = self.usual_lease
        self.lease_ends_at = now + self.lease

    def hand_back(self) -> None:
        self.lease_ends_at = self.kept_until = -math.inf

    def person_may_write(self) -> bool:
        return not (self.holder and self.holder.is_firm)

    def overtake(self) -> None:
        """For a person who has waited long enough."""
        if self.holder:
            self._refuse(self.holder, "overtaken")

    def set_access(self, access: Access) -> None:
        self.access = access
        if access != "collaborate":
            for ticket in self._pending():
                self._refuse(ticket, access)

    def queued(self, now: float) -> list[Ticket]:
        """In the order in which they will run. One that waits only for another agent's write is not among them."""
        if not (self.holds_back(now) or any(ticket.was_held for ticket in [*self._queue[:2], self.holder] if ticket)):
            return []
        return [ticket for ticket in self._pending() if not ticket.is_firm]

    def cancel(self, ticket_id: int, now: float) -> bool:
        found = [ticket for ticket in self.queued(now) if ticket.id == ticket_id]
        for ticket in found:
            self._refuse(ticket, "cancelled")
        return bool(found)

    # The agent

    def holds_back(self, now: float) -> bool:
        return self.person_has_keyboard(now) or self.line_is_unfinished

    def join(self, ticket: Ticket) -> None:
        if self.access != "collaborate":
            ticket.refusal = ticket.refusal or self.access
        elif not (ticket.refusal or ticket is self.holder or ticket in self._queue):
            bisect.insort(self._queue, ticket, key=lambda ticket: ticket.id)

    def is_next(self, ticket: Ticket, now: float) -> bool:
        if ticket.refusal:
            return False
        if self.person_has_keyboard(now) or (self.line_is_unfinished and not ticket.clears_line):
            ticket.was_held = True
            return False
        first = self.holder or self._queue[0]
        if first.is_stalled and not first.is_firm and ticket is self._first_key():
            return True
        if not ticket.clears_line:
            ticket.was_held |= first.was_held
            return first is ticket and not (ticket.was_held and any(other.id < ticket.id for other in self._running))
        # Those before it can wait for ever: for the line that it would clear, or for the command that it would stop.
        may_pass = self.line_is_unfinished or (first.was_held and not ticket.was_held)
        return first is ticket or (may_pass and self.person_may_write())

    def contenders(self) -> list[Ticket]:
        """Only these can be next."""
        key = self._first_key()
        return [*self._queue[:1], *(ticket for ticket in self._queue[1:] if ticket.clears_line or ticket is key)]

    def _first_key(self) -> Ticket | None:
        """The write that may pass a stalled command. What has waited for a person keeps its place."""
        return next((ticket for ticket in self._queue if not (ticket.needs_prompt or ticket.was_held)), None)

    def try_to_hold(self, ticket: Ticket, now: float) -> bool:
        if not self.is_next(ticket, now):
            return False
        if self.holder is not ticket:
            displaced, self.holder = self.holder, ticket
            self._queue.remove(ticket)
            if displaced:
                self.join(displaced)
        ticket.is_firm = True
        return True

    def release(self, ticket: Ticket) -> None:
        """It has written what it has for now."""
        self.leave(ticket)
        if ticket.was_held and not ticket.refusal:
            self._running.add(ticket)

    def leave(self, ticket: Ticket) -> None:
        self._running.discard(ticket)
        ticket.is_firm = False
        if self.holder is ticket:
            self.holder = None
        elif ticket in self._queue:
            self._queue.remove(ticket)

    def _pending(self) -> list[Ticket]:
        return [self.holder, *self._queue] if self.holder else self._queue[:]

    def _refuse(self, ticket: Ticket, refusal: Refusal) -> None:
        ticket.refusal = refusal
        self.leave(ticket)
