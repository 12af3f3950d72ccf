"""What marks the demo's data."""

SIMULATED = "SIMULATED DATA"
SIMULATED_CIKS = range(7_770_000_000, 7_771_000_000)  # the SEC's own are below 10 million
