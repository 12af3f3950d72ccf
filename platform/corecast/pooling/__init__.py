"""One forecast from many, with an interval for the outcome."""
