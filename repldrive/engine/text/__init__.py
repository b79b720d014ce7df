"""A session's output as lines: marks in it, searches of it, and echoes in it."""
