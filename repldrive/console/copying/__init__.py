"""Copy mode: a frozen copy of a screen and its history, to scroll, search and select in. It does no I/O."""
