"""The one QApplication, for a window or for drawing to a file."""

import sys

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from spanperch.views.theme import ICONS


def application(for_files: bool = False) -> QApplication:
    """Files are drawn off screen on Linux, where there may be no display to connect to."""
    existing = QApplication.instance()
    if isinstance(existing, QApplication):
        return existing
    platform = ["-platform", "offscreen"] if for_files and sys.platform == "linux" else []
    created = QApplication(["spanperch", *platform])
    created.setApplicationName("Spanperch")
    created.setDesktopFileName("spanperch")
    created.setWindowIcon(QIcon(str(ICONS / "spanperch.svg")))
    return created
