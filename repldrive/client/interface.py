"""What the API needs of a way to an engine."""

from __future__ import annotations

from collections.abc import Coroutine
from typing import Any, Protocol, TypeVar

from repldrive.protocol.requests import Actor, Request

T = TypeVar("T")


class Client(Protocol):
    """It acts as one actor for its whole life."""

    #: The engine is on another machine, where our folder, environment and programs mean nothing.
    is_far: bool

    def acting_as(self, actor: Actor) -> Client: ...

    def handle(self, request: Request[T]) -> Coroutine[Any, Any, T]:
        """To be awaited on the engine's loop."""
