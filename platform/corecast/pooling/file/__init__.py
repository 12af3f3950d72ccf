"""The pool of a user's own table of forecasts, which needs no warehouse."""
