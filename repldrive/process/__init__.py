"""Starts programs on terminals, and ends them."""
