"""The emulator: bytes in, a screen and replies out. No I/O, no clock."""
