"""Where each company stands: its reports, price and forecasts on one share basis, on any day."""
