"""Plays a trace through the real engine, on a virtual clock and with no process."""
