"""The listener, its connections, and the life of a background server."""
