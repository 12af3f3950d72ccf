"""The forecasts that are made at every 10-Q and 10-K."""
