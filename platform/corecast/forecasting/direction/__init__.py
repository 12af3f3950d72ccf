"""Models of the chance that next year's EPS rises."""
