"""Windows. `commandline`, `lookup` and `paths` are pure, and can be imported anywhere; the rest only there."""
