"""`repldrive`'s grammar, and the commands that run in a server."""
