"""The library's calls. Each is written once, as a coroutine; the blocking form is derived from it."""
