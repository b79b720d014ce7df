"""The browser panel. It is a client of a server, and acts as the person.

Like `attach`, it asks for a frame only when the page has shown the last. So a slow page skips frames, and none sees a
program's queries.
"""
