"""The `xbrl` method: non-recurring items from a 10-K's standard tags."""
