"""What a profile is, and how one is read. The profiles themselves are in `programs`."""
