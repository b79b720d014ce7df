"""For each kind of program: how to submit, when a turn is over, and what its output is."""
