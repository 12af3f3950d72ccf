"""Models of next year's net income and EPS."""
