"""Where companies, facts and documents come from: EDGAR, or local copies."""
