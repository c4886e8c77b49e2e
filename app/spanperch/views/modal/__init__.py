"""A recording's modes, and their history over visits."""

from spanperch.views.modal.history_view import HistoryView
from spanperch.views.modal.modes_view import ModesView

__all__ = ["HistoryView", "ModesView"]
