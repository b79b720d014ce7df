"""What is remembered of a turn, and how its output is cut from the transcript.

While output is parsed, the command in progress collects boundaries: the marks of a shell's hook, and the points where a
line editor turns bracketed paste on and off. Between two marks, text also goes to a `vt.printout`, which has no size
and so loses nothing.

A turn lives on the session and not in the call, which is what lets `finish` go on with it. Before the next text is
typed, a turn that someone may still ask for takes its output.
"""
