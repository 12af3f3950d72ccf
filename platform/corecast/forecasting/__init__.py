"""Forecasts of next year's earnings: its direction and its level."""
