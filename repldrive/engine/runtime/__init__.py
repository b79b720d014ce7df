"""The loop, its clock, and waiting. Nothing here knows of terminals."""
