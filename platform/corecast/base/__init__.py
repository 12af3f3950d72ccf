"""What every layer uses: errors, the calendar, forms, tax rates, files, fingerprints and workers."""
