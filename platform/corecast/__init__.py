"""Core earnings and out-of-sample forecasts from SEC 10-K filings."""
