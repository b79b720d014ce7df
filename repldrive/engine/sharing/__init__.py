"""Who may write to a session, and in what order.

A connection acts as the agent, a model or a person. Each write gets a ticket from `arbiter`, and `queue` does the
waiting. A holder of the keyboard that is only waiting for its reader lets a person in; one that has begun to write does
not.
"""
