"""From a report's facts to statements that add up, for its quarter, trailing twelve months and year."""
