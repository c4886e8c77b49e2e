"""Show a file in the program that the desktop keeps for it."""

import sys
from pathlib import Path

from PySide6.QtCore import QProcess, QProcessEnvironment, QUrl
from PySide6.QtGui import QDesktopServices


def open_in_viewer(path: Path) -> None:
    if sys.platform != "linux" or not getattr(sys, "frozen", False):
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))
        return
    # PyInstaller points these at our own libraries, which would break the desktop's programs.
    environment = QProcessEnvironment.systemEnvironment()
    environment.insert("LD_LIBRARY_PATH", environment.value("LD_LIBRARY_PATH_ORIG"))
    for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        environment.remove(name)
    viewer = QProcess()
    viewer.setProcessEnvironment(environment)
    viewer.setProgram("xdg-open")
    viewer.setArguments([str(path.absolute())])
    viewer.startDetached()
