"""The same session as it might have gone on another day: with its reads split elsewhere, and faster or slower."""

from msgspec.structs import replace

from repldrive.engine.io import trace


def distorted(recorded, random):
    speed = random.choice([0.3, 1, 2.5])
    events, last_at, now = [], 0.0, 0.0
    # What follows the last call is the kill, which would cut short a call that now takes longer.
    end = max(index for index, event in enumerate(recorded.events) if isinstance(event, trace.Return))
    for event in _split(recorded.events[: end + 1], random):
        now += (event.at - last_at) * speed * random.uniform(0.7, 1.4)
        last_at = event.at
        events.append(replace(event, at=now))
    return recorded._replace(events=events)


def _split(events, random):
    """A piece comes a moment before the rest, while the terminal is still as it was and the program is running."""
    earlier, pending, last_at = None, [], 0.0
    for event in events:
        if isinstance(event, trace.System):
            pending.append(event)
            continue
        during = [system for system in pending if system.at == event.at]
        for system in pending[: len(pending) - len(during)]:
            earlier, last_at = system, system.at
            yield system
        data = trace.to_bytes(event.text) if isinstance(event, trace.Output) else b""
        if len(data) > 1 and earlier and random.random() < 0.5:
            cut, at = random.randrange(1, len(data)), max(event.at - 0.002, (last_at + event.at) / 2)
            yield replace(earlier, at=at, state=_running(earlier.state))
            yield trace.Output(at, trace.to_text(data[:cut]))
            event, during = replace(event, text=trace.to_text(data[cut:])), during or [replace(earlier, at=event.at)]
        yield from during
        yield event
        earlier, pending, last_at = (during or [earlier])[-1], [], event.at
    yield from pending


def _running(state):
    words = state.replace("output-waits", "").replace("unread", "all-read").replace("reading", "working")
    return words if "transparent" in words else words.replace("polling", "working")  # a relay sleeps meanwhile
