"""A package, so that its tests can share one panel and one browser."""
