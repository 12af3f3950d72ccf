"""The `filing` method: the items that the document itself prints, found by rules and with no
language model.
"""
