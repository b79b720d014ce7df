"""The public constants."""

#: Alone on its row at start-up, this means that a program is ready.
READY_GLYPH = "❯"
#: Seconds before Enter where a program gives no evidence that it took the text.
PROMPT_SETTLE = 0.3
#: The longest gap, in seconds, between looks at things that raise no event.
READY_POLL_INTERVAL = 0.25
