"""Finding a server and talking to it, with blocking calls.

A command's whole cost is importing this, so what every call needs imports nothing that Python has not loaded already.
"""
