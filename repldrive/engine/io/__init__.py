"""Bytes to and from a program, what the system shows of it, and the trace of both.

`monitor` picks the moment to judge: when no output waits, and no frame is half drawn. The system's view and time raise
no event, so while someone waits the verdict is also taken on a timer that slows down. An idle session has no timer.
"""
