"""What is remembered of a turn, and how its output is cut from the transcript."""
