"""The overview as rows of text: a table of the sessions, and all about one of them. It does no I/O."""

from __future__ import annotations

import json
from collections.abc import Iterator

from repldrive.console import layout
from repldrive.protocol.overview import Need, Summary
from repldrive.protocol.results import Phase, how_it_ended

#: Characters of a name that the table shows.
NAME_WIDTH = 24


def matches(summary: Summary, words: str) -> bool:
    facts = summary.ref.name, summary.program, summary.command, summary.cwd, summary.status.phase, summary.prompt
    return all(word in " ".join(facts).casefold() for word in words.casefold().split())


def table(summaries: list[Summary], now: float) -> list[str]:
    """A heading, and a row for each."""
    heading = ["", "NAME", "PROGRAM", "PHASE", "FOR", "TOKENS", "LAST"]
    return layout.aligned([heading, *([*map(layout.one_line, _cells(summary, now))] for summary in summaries)])


def _cells(summary: Summary, now: float) -> list[str]:
    status, need, usage = summary.status, summary.need, summary.usage
    last = "".join(summary.lines[-1:]).strip()
    if need:
        last = _tool_in_brief(need) or need.dialog.text.strip().partition("\n")[0] or "waits for input"
    elif status.phase is Phase.EXITED:
        last = how_it_ended(status.exit_code)
    return [
        "!" * bool(need),
        summary.ref.name[:NAME_WIDTH],
        summary.program[:NAME_WIDTH],
        status.phase,
        layout.span(now - summary.since),
        f"{usage.input_tokens + usage.output_tokens:,}" if usage else "",
        f"({len(status.queued)} queued) " * bool(status.queued) + last,
    ]


def _tool_in_brief(need: Need) -> str:
    tool = need.dialog.tool
    return f"{tool.name}: {_value(next(iter(tool.input.values()), ''))[:200]}" if tool else ""


def details(summary: Summary) -> Iterator[str]:
    """Without a need's options, which must stay in sight however long this is."""
    if summary.prompt:
        yield f"Prompt: {summary.prompt}"
    if summary.need is None:
        yield from summary.lines
    elif tool := summary.need.dialog.tool:
        yield tool.name
        yield from (f"  {name}: {_value(value)}" for name, value in tool.input.items())
    elif summary.need.dialog.options:
        yield summary.need.dialog.text
    else:
        yield from summary.lines


def _value(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
