"""The inspector's own name, notes, photos and condition state. They save themselves."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QHideEvent, QIcon, QImage, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
)

from spanperch.records.case import Case
from spanperch.records.preferences import prefer, preferences
from spanperch.records.review import Photo, Revision
from spanperch.records.review_files import photo_folder
from spanperch.views.background import BusyBar
from spanperch.views.file_dialogs import ask_to_open
from spanperch.views.photos import read_photo
from spanperch.views.widgets import Notice, button, captioned, choice, column, label, row
from spanperch.wording import CONDITION_STATES
from spanperch_core.errors import InputError, in_window

_SAVE_AFTER_MS = 700
_THUMBNAIL_PX = 160
_FILE = Qt.ItemDataRole.UserRole


class AssessmentCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._case: Case | None = None
        self._revision: Revision | None = None
        self._unsaved = False
        self._timer = QTimer(self, interval=_SAVE_AFTER_MS, singleShot=True)
        self._timer.timeout.connect(self.save)
        self.inspector = QLineEdit(maxLength=200)
        self.notes = QPlainTextEdit(placeholderText="Notes", tabChangesFocus=True)
        self.notes.setAccessibleName("Notes")
        states = {words: state for state, words in CONDITION_STATES.items()}
        self.state = choice({"Not assigned": None, **states}, self._edited)
        self.rating = choice({"–": None, **{str(k): k for k in range(9, -1, -1)}}, self._edited)
        self.photos_button = button("Photos…", self._open_photos)
        self._heading, self.problem = label("Your assessment", "heading"), Notice()
        self.inspector.textChanged.connect(self._edited)
        self.notes.textChanged.connect(self._edited)
        self.setLayout(
            column(
                row(self._heading, None, self.photos_button),
                row(
                    (captioned("Inspector", self.inspector), 1),
                    captioned("Condition state", self.state),
                    captioned("Rating", self.rating),
                ),
                (self.notes, 1),
                self.problem,
                spacing=6,
                margin=10,
            )
        )

    def show_case(self, case: Case, revision: Revision | None) -> None:
        if not self.save() and case is self._case:
            return  # keep what was typed on screen, with the reason it is unsaved
        self._case, self._revision = case, revision
        assessment = case.assessment_of(revision)
        self.inspector.setText(assessment.inspector or preferences().inspector)
        if self.notes.toPlainText() != assessment.notes:
            self.notes.setPlainText(assessment.notes)
        self.state.setCurrentIndex(max(self.state.findData(assessment.condition_state), 0))
        self.rating.setCurrentIndex(max(self.rating.findData(assessment.rating), 0))
        self._count_photos()
        for line in (self.inspector, self.notes):
            line.setReadOnly(self._signed)
        for box in (self.state, self.rating):
            # Not disabled, which would grey out what was signed.
            box.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, self._signed)
            box.setFocusPolicy(
                Qt.FocusPolicy.NoFocus if self._signed else Qt.FocusPolicy.StrongFocus
            )
            if self._signed:
                box.clearFocus()
        self._heading.setText("Signed off, and locked" if self._signed else "Your assessment")
        self._unsaved = False
        self.problem.say()

    def save(self, even_if_untouched: bool = False) -> bool:
        """False if it could not be saved, which the card then says."""
        if self._case is None or self._signed or not (self._unsaved or even_if_untouched):
            return True
        try:
            self._case.assess(
                inspector=self.inspector.text(),
                notes=self.notes.toPlainText(),
                condition_state=self.state.currentData(),
                rating=self.rating.currentData(),
            )
        except InputError as error:
            advice = "Copy the recording to a folder that you can write to."
            self.problem.say(f"Not saved: {error}. {advice}", "danger")
            return False
        self._unsaved = False
        self.problem.say()
        if self.inspector.text() not in ("", preferences().inspector):
            prefer(inspector=self.inspector.text())
        return True

    def hideEvent(self, event: QHideEvent) -> None:
        self.save()

    @property
    def _signed(self) -> bool:
        return bool(self._revision and self._revision.sign_off)

    def _edited(self) -> None:
        self._unsaved = True
        self._timer.start()

    def _count_photos(self) -> None:
        count = len(self._case.assessment_of(self._revision).photos) if self._case else 0
        self.photos_button.setText(f"Photos ({count})…" if count else "Photos…")

    def _open_photos(self) -> None:
        if self._case:
            self.photos = PhotoDialog(self, self._case, self._revision)
            self.photos.finished.connect(self._count_photos)
            self.photos.open()


class PhotoDialog(QDialog):
    def __init__(self, parent: QFrame, case: Case, revision: Revision | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Photos")
        self.resize(640, 480)
        self._case, self._revision = case, revision
        self._editable = not (revision and revision.sign_off)
        self.list = QListWidget()
        self.list.setIconSize(QSize(_THUMBNAIL_PX, _THUMBNAIL_PX * 3 // 4))
        self.list.itemChanged.connect(self._recaption)
        self.busy = BusyBar()
        self.add_button = button("Add a photo…", self._ask, "primary")
        self.remove_button = remove = button("Remove", self._remove)
        for control in (self.add_button, remove):
            control.setEnabled(self._editable)
        hint = "Double-click a caption to change it." if self._editable else "Signed off."
        actions = row(
            self.add_button, remove, label(hint, "small"), None, button("Done", self.accept)
        )
        self.setLayout(column(self.list, self.busy, actions, margin=12))
        self._load(None)

    def _ask(self) -> None:
        if path := ask_to_open(self, "Add a photo", "Photos (*.jpg *.jpeg *.png)"):
            self._load(path)

    def _load(self, new: Path | None) -> None:
        def work(_: object) -> list[tuple[Photo, QImage]]:
            if new:
                read_photo(new, _THUMBNAIL_PX)
                self._case.add_photo(new)
            folder = photo_folder(self._case.path)
            photos = self._case.assessment_of(self._revision).photos
            return [(photo, _thumbnail(folder / photo.file)) for photo in photos]

        self.busy.start("Reading the photos", work, self._list)

    def _list(self, photos: list[tuple[Photo, QImage]]) -> None:
        self.list.clear()
        for photo, image in photos:
            item = QListWidgetItem(QIcon(QPixmap.fromImage(image)), photo.caption)
            item.setData(_FILE, photo.file)
            if self._editable:
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            self.list.addItem(item)
        if unreadable := [photo.caption for photo, image in photos if image.isNull()]:
            self.busy.say(f"Missing or damaged: {', '.join(unreadable)}.", "warning")

    def _remove(self) -> None:
        if item := self.list.currentItem():
            photos = self._case.review.assessment.photos
            if self._store(photo for photo in photos if photo.file != item.data(_FILE)):
                self._load(None)

    def _recaption(self, item: QListWidgetItem) -> None:
        self._store(
            replace(photo, caption=item.text()) if photo.file == item.data(_FILE) else photo
            for photo in self._case.review.assessment.photos
        )

    def _store(self, photos: Iterable[Photo]) -> bool:
        try:
            self._case.assess(photos=tuple(photos))
        except InputError as error:
            self.busy.say(in_window(error), "danger")
            return False
        return True


def _thumbnail(path: Path) -> QImage:
    """Empty for a photo that cannot be read, which must still be listed so that it can go."""
    try:
        return read_photo(path, _THUMBNAIL_PX)
    except InputError:
        return QImage()
