"""The arbiter alone, with a clock that the test moves."""

import itertools

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from repldrive.engine.sharing.arbiter import LEASE, Arbiter, Ticket


class Sharing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.arbiter, self.now, self.ids = Arbiter("collaborate"), 0.0, itertools.count()
        # What ought to be so, kept apart from the arbiter's own record.
        self.access, self.last_key, self.has_half_line = "collaborate", None, False
        self.waiting, self.writing, self.running, self.fates = [], None, [], {}

    @property
    def is_leased(self):
        return self.last_key is not None and self.now < self.last_key + LEASE

    def settle(self, ticket, fate):
        assert ticket.id not in self.fates, "each write has one fate"
        self.fates[ticket.id] = fate
        self.waiting = [other for other in self.waiting if other is not ticket]
        self.writing = None if self.writing is ticket else self.writing

    @rule(seconds=st.sampled_from([0.1, LEASE / 2, LEASE]))
    def time_passes(self, seconds):
        self.now += seconds

    @rule(ends_line=st.booleans())
    def person_types(self, ends_line):
        self.arbiter.take(self.now)
        self.last_key = self.now
        assert self.arbiter.person_may_write() == (self.writing is None)
        if self.writing:
            self.arbiter.overtake()
            assert self.writing.refusal == "overtaken"
            self.settle(self.writing, "overtaken")
        self.arbiter.line_is_unfinished = self.has_half_line = not ends_line

    @rule()
    def person_hands_back(self):
        self.arbiter.hand_back()
        self.last_key = None

    @rule(level=st.sampled_from(["collaborate", "collaborate", "observe", "sealed"]))
    def person_sets_access(self, level):
        self.arbiter.set_access(level)
        self.access = level
        for ticket in filter(None, [*self.waiting, self.writing]) if level != "collaborate" else ():
            assert ticket.refusal == level
            self.settle(ticket, level)

    @precondition(lambda self: self.waiting)
    @rule(data=st.data())
    def person_cancels(self, data):
        ticket = data.draw(st.sampled_from(self.waiting))
        is_shown = ticket in self.arbiter.queued(self.now)
        assert self.arbiter.cancel(ticket.id, self.now) == is_shown == (ticket.refusal == "cancelled")
        if is_shown:
            self.settle(ticket, "cancelled")

    @rule(is_interrupt=st.sampled_from([False, False, False, True]))
    def agent_asks(self, is_interrupt):
        ticket = Ticket(next(self.ids), is_interrupt)
        self.arbiter.join(ticket)
        assert ticket.refusal == (None if self.access == "collaborate" else self.access)
        self.waiting += [] if ticket.refusal else [ticket]

    @precondition(lambda self: self.waiting)
    @rule(data=st.data())
    def agent_tries(self, data):
        ticket = data.draw(st.sampled_from(self.waiting))
        contenders = [self.arbiter.holder, *self.arbiter.contenders()]
        if self.arbiter.try_to_hold(ticket, self.now):
            assert ticket in contenders, "only those are woken"
            assert (self.is_leased, self.writing, self.access) == (False, None, "collaborate")
            assert ticket.clears_line or not self.has_half_line
            before = [other for other in self.waiting if other.id < ticket.id and not other.clears_line]
            assert ticket.clears_line or not before, "writes go in order"
            unfinished = [other for other in self.running if other.was_held and other.id < ticket.id]
            assert ticket.clears_line or not (ticket.was_held and unfinished), "a queued turn ends before the next"
            self.waiting.remove(ticket)
            self.writing = ticket

    @precondition(lambda self: self.writing)
    @rule()
    def agent_waits_for_its_reader(self):
        self.writing.is_firm = False
        self.waiting, self.writing = sorted([*self.waiting, self.writing], key=lambda ticket: ticket.id), None

    @precondition(lambda self: self.writing)
    @rule()
    def agent_has_written(self):
        self.arbiter.release(self.writing)
        self.running.append(self.writing)
        self.arbiter.line_is_unfinished = self.has_half_line = False
        self.settle(self.writing, "written")

    @precondition(lambda self: self.running)
    @rule()
    def agents_call_ends(self):
        self.arbiter.leave(self.running.pop())

    @precondition(lambda self: self.waiting)
    @rule(data=st.data())
    def agent_gives_up(self, data):
        self.arbiter.leave(ticket := data.draw(st.sampled_from(self.waiting)))
        self.settle(ticket, "timeout")

    @invariant()
    def the_lease_is_as_the_clock_says(self):
        assert self.arbiter.person_has_keyboard(self.now) == self.is_leased

    @invariant()
    def a_person_sees_all_that_waits_for_them(self):
        shown = sorted(self.arbiter.queued(self.now), key=lambda ticket: ticket.id)
        assert shown == self.waiting or not (shown or self.is_leased or self.has_half_line)

    def teardown(self):
        """Once the person has gone, nothing waits for ever."""
        self.now += LEASE
        self.arbiter.line_is_unfinished = False
        if self.writing:
            self.agent_has_written()
        while self.waiting:
            while self.running:
                self.agents_call_ends()
            self.writing = next(ticket for ticket in self.waiting if self.arbiter.try_to_hold(ticket, self.now))
            self.agent_has_written()
        assert (self.arbiter.holder, self.arbiter.queued(-1e9)) == (None, [])


TestArbiter = Sharing.TestCase
TestArbiter.settings = settings(max_examples=200, stateful_step_count=40)
