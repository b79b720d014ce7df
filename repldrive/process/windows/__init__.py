"""Windows. `commandline`, `lookup`, `paths`, `relay` and `watch` can be imported anywhere; the rest only there."""
