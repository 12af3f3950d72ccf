"""Ask a language model about filings, keep its replies, and make rows of them."""
