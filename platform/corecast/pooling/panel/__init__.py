"""The warehouse's pool: its models and analysts, for each company-year."""
