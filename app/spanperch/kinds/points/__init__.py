"""Any other structure, as a list of named points."""
