"""A deck in the window and on paper."""
