"""Samples reduced to what a screen can show, live or replayed. No Qt."""
