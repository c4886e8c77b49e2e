"""The two papers' own recipes, for comparison. `pier_study` is the pier paper's."""
