"""Who may write to a session, and in what order."""
