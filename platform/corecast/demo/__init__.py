"""A simulated market with known answers, written as EDGAR would serve it."""
