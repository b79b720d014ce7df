"""What a front end may ask of an engine, and what it gets back. All of it is data."""
