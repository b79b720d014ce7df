"""Snapshots and recordings, and how they are written and read."""
