"""Core earnings: net income without its non-recurring items."""
