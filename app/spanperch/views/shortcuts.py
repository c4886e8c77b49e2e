"""The list of keys, and the one key that must work whatever has the focus."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QWidget

from spanperch.views.widgets import Table, button, column, row

# No text field, menu or dialog has a use for this key.
HOLD_KEY = "F12"
_KEYS = (
    (HOLD_KEY, "Hold all drones, from any page or dialog"),
    ("Enter", "Acquire: do the next step"),
    ("Ctrl+R", "Acquire: start or stop a pass by hand"),
    ("Ctrl+N, Ctrl+O, Ctrl+D", "New inspection, open a recording, demo"),
    ("Ctrl+Shift+O", "Open a bridge or a folder"),
    ("Ctrl+1 to Ctrl+9, Ctrl+0", "Go to a page"),
    ("PgUp, PgDown", "Previous or next configuration or pass"),
    ("Space", "Replay: play or pause"),
    ("Left, Right, +, -", "Replay: step and zoom"),
    ("F5", "Analyse again"),
    ("Ctrl+P", "Save the report or the run sheet"),
    ("Ctrl+T", "Next theme: light, dark, sunlight"),
)


class HoldKey(QObject):
    """An application-wide filter: a shortcut would be deaf while a dialog or menu is open."""

    def __init__(self, parent: QObject, hold: Callable[[], object]) -> None:
        super().__init__(parent)
        self._hold = hold

    def listen(self, on: bool) -> None:
        # The system's own file dialogs would keep the key to themselves.
        QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs, on)
        if application := QCoreApplication.instance():
            (application.installEventFilter if on else application.removeEventFilter)(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() != Qt.Key[f"Key_{HOLD_KEY}"]:
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._hold()
        return event.type() == QEvent.Type.KeyPress


def show_shortcuts(parent: QWidget) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keyboard shortcuts")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    table = Table(("Keys", "What they do"))
    table.show_rows(_KEYS)
    dialog.setLayout(column(table, row(None, button("Close", dialog.accept)), margin=12))
    dialog.resize(580, 560)
    dialog.open()
