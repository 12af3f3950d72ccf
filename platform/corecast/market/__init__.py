"""Prices, factors and portfolios."""
