"""The earnings models' inputs, set beside the company-years."""
