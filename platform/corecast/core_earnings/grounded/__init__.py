"""The `grounded` method: a language model finds the items, and code checks them against the filing."""
