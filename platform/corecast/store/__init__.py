"""The warehouse: how tables are declared, written and checked, with the ledger and `problems`."""
