"""A recording's modes, and their history over visits."""
