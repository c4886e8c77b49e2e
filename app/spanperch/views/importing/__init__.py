"""The import dialog: a preview in which the user maps channels, units and positions."""

from spanperch.views.importing.dialog import ImportDialog

__all__ = ["ImportDialog"]
