"""The `filing` method: the items that the document itself prints, found with no language model."""
