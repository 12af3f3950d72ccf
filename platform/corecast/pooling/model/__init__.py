"""Rubin's model, and the track record that weights its forecasters."""
