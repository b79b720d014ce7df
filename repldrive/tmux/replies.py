"""What a list of commands prints, command by command, until it can be sent."""

from __future__ import annotations

from typing import NamedTuple


class Reply(NamedTuple):
    output: bytearray
    errors: bytearray


class Replies:
    def __init__(self) -> None:
        self._done: list[Reply] = []
        #: That of the command that is running.
        self.open = Reply(bytearray(), bytearray())

    def end_command(self) -> None:
        self._done.append(self.open)
        self.open = Reply(bytearray(), bytearray())

    def take_done(self) -> list[Reply]:
        done, self._done = self._done, []
        return done

    def take_all(self) -> list[Reply]:
        """What came after the last command, such as the refusal of its keys, counts as a part of it."""
        if any(self.open):
            self.end_command()
            if len(self._done) > 1:
                late = self._done.pop()
                self._done[-1].output.extend(late.output)
                self._done[-1].errors.extend(late.errors)
        return self.take_done()
