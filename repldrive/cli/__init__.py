"""Commands: argv in, text out."""
