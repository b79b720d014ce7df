"""How long the engine waits before it believes something, in seconds. A new rule takes one of these.

Each is the least that covers the slowest case seen for it. Timers that only pace work, such as the pump's, are beside
that work.
"""

from repldrive.constants import PROMPT_SETTLE

#: The pieces of one write come within this time, through a terminal and a relay.
ONE_WRITE = 0.015
#: A program that is reacting to something does not pause for this long. A relay on one machine adds a few ms.
SHORT_PAUSE = 0.05
#: A new prompt must stand for this long, if the system cannot confirm it. An unbuffered editor draws one a character
#: at a time.
PROMPT_HOLD = 0.15
#: A screen may trail what its program says or does by this much. Agents drop keys for 150 ms after a dialog opens.
SETTLE = PROMPT_SETTLE
#: A program that has read a key shows it within this time, on a loaded machine too.
REACTION = 0.6
#: A pause that is too long to be the middle of a drawing.
LONG_PAUSE = 1.0
#: After this much silence a program is guessed to be waiting.
SILENCE = 2.0
#: A prompt must stand for this long when all else says that it is only output.
LONG_SILENCE = 5.0
#: A program may take this long to load, with nothing to show for it, as on Windows.
LOADING = 10.0
#: And this long if it is known to be on its way: a shell in its rc files, or a Windows console that has yet to read.
SLOW_START = 30.0
