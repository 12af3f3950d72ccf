"""A company's statements, bridges and forecasts as an Excel workbook, for an analyst's model."""
