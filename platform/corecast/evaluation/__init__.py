"""Score forecasts against what came next, on the panel alone."""
