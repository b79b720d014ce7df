"""The browser panel. It is a client of a server, and acts as the person."""
