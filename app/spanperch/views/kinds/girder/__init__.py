"""One simply supported beam."""
