"""Owns the sessions: pumps their output, judges their phase, writes to them and waits on them."""
