"""What an agent tells of a turn, beyond its answer."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct

ErrorKind = Literal["api", "usage_limit", "auth", "interrupted", "refused", "other"]


class Message(Struct, frozen=True):
    """A prompt, or what the agent said between two tool calls."""

    role: Literal["user", "assistant"]
    text: str


class Tool(Struct, frozen=True):
    """What an agent asks leave for: the tool's name in that agent, and its whole input."""

    name: str
    input: dict[str, Any]


class ToolCall(Struct, frozen=True):
    """One use of a tool, by the agent or a subagent.

    output: What the model was told of it. None while it has not returned.
    ok: False if it failed or was refused. None if the agent does not say.
    """

    name: str
    input: dict[str, Any]
    output: str | None = None
    ok: bool | None = None


class Usage(Struct, frozen=True):
    """Tokens, over all of a turn's requests to the model. Two of these can be added.

    input_tokens: With those that were read from a cache, or written to one.
    cached_tokens: Of those, the ones that were read from a cache.
    """

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
        )
