"""The listener, its connections, and the life of a background server.

A command does not parse its own words, since importing what that takes would cost more than starting Python. It
forwards them, and `commands` or `tmux` runs on the server's loop. With no server, the same code runs against an empty
one inside the client.
"""
