"""What the earnings and return models share: the split by date, the walk-forward and statistics."""
