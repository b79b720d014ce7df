"""Bytes to and from a program, what the system shows of it, and the trace of both."""
