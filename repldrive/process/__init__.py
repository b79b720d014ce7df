"""Starts programs on terminals, and ends them.

pexpect's reads, writes and `close` sleep or block, so it is used only to spawn.
"""
