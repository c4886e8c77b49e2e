"""Reading the inspector's photos."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QImageReader

from spanperch_core.errors import InputError


def read_photo(path: Path, longest_px: int) -> QImage:
    """Upright, whichever way the camera was held, and no larger than is needed."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    size = reader.size()
    if max(size.width(), size.height()) > longest_px:
        reader.setScaledSize(
            size.scaled(longest_px, longest_px, Qt.AspectRatioMode.KeepAspectRatio)
        )
    if (image := reader.read()).isNull():
        raise InputError(f"{path}: cannot be read as a photo ({reader.errorString().lower()})")
    return image
