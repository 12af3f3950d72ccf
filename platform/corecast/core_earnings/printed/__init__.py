"""Read amounts and table rows as a filing or a model prints them."""
