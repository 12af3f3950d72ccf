"""A home as a whole: every subject's tables gathered, and all that a run depends on."""
