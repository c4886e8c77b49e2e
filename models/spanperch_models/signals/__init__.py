"""A pass's samples made ready for any method: checked, on one clock, and cut to a crossing."""
