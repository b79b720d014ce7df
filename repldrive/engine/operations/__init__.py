"""One handler for each request."""
