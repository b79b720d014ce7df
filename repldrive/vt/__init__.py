"""The emulator: bytes in, a screen and replies out. No I/O, no clock.

The screen subclasses pyte's for its modes, horizontal movement, tab stops and line drawing. Stock pyte raises on
sequences that vim sends, loses text after joiners, has no alternate screen and keeps an object for each cell, so the
rest is ours. History is whole lines of text with SGR in them: that is compact, lets a log go straight in, and means
that a resize never renumbers a line.
"""
