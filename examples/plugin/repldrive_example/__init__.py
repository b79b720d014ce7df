"""Programs for repldrive, which reads this folder and does not import it."""
