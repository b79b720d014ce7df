"""What is known about particular programs, as data."""
