"""What a program is doing, and how sure that is. Nothing here does I/O or reads a clock."""
