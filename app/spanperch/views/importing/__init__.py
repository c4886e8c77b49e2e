"""The import dialog: a preview in which the user maps channels, units and positions."""
