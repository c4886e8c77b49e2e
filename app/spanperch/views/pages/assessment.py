"""The inspector's own name, action, notes, ratings and photos. They save themselves."""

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
    QSizePolicy,
)

from spanperch.importers.dates import typed_date
from spanperch.records.assessment import URGENCIES, Photo
from spanperch.records.case import Case
from spanperch.records.preferences import prefer, preferences
from spanperch.records.review import Revision
from spanperch.records.review_files import photo_folder
from spanperch.views.background import BusyBar
from spanperch.views.file_dialogs import ask_to_open
from spanperch.views.pages.assessment_details import RatingsDialog
from spanperch.views.photos import read_photo
from spanperch.views.widgets import Notice, button, choice, column, label, lock, row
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
        self.action = QLineEdit(maxLength=1000, placeholderText="What to do")
        self.action.setAccessibleName("What to do")
        self.urgency = choice(
            {"How soon…": None} | {w: u for u, w in URGENCIES.items()}, self._edited
        )
        self.urgency.setAccessibleName("How soon")
        self.next_visit = QLineEdit(placeholderText="Next visit, 2028-05-31")
        self.next_visit.setAccessibleName("Next visit")
        self.inspector.setPlaceholderText("Inspector")
        self.inspector.setAccessibleName("Inspector")
        self.ratings_button = button("Ratings…", self._open_ratings)
        self.photos_button = button("Photos…", self._open_photos)
        self._heading, self.problem = label("Your assessment", "heading"), Notice()
        self._lines = (self.inspector, self.action, self.next_visit, self.notes)
        for line in self._lines:
            line.textChanged.connect(self._edited)
        self.notes.setMaximumHeight(120)
        self.notes.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.setLayout(
            column(
                row(self._heading, None, self.ratings_button, self.photos_button),
                self.action,
                row((self.urgency, 1), (self.next_visit, 1)),
                row((self.inspector, 2), (self.notes, 3)),
                self.problem,
                spacing=5,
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
        self.action.setText(assessment.action)
        self.action.home(False)
        self.next_visit.setText(str(assessment.next_visit or ""))
        self.urgency.setCurrentIndex(max(self.urgency.findData(assessment.urgency), 0))
        self._count_photos()
        for control in (*self._lines, self.urgency):
            lock(control, self._signed)
        self._heading.setText("Signed, and locked" if self._signed else "Your assessment")
        self._unsaved = False
        self.problem.say()

    def save(self, even_if_untouched: bool = False) -> bool:
        """False if it could not all be saved, which the card then says."""
        if self._case is None or self._signed or not (self._unsaved or even_if_untouched):
            return True
        typed, bad_date = self.next_visit.text().strip(), ""
        values = {
            "inspector": self.inspector.text(),
            "notes": self.notes.toPlainText(),
            "action": self.action.text(),
            "urgency": self.urgency.currentData(),
        }
        try:
            values["next_visit"] = typed_date(typed).date() if typed else None
        except InputError as error:
            bad_date = f"The next visit is not saved: {error}."
        try:
            self._case.assess(**values)
        except InputError as error:
            advice = "Copy the recording to a folder that you can write to."
            self.problem.say(f"Not saved: {error}. {advice}", "danger")
            return False
        self._unsaved = bool(bad_date)
        self.problem.say(bad_date, "warning")
        if self.inspector.text() not in ("", preferences().inspector):
            prefer(inspector=self.inspector.text())
        return not bad_date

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

    def _open_ratings(self) -> None:
        if self._case:
            assessment = self._case.assessment_of(self._revision)
            self.ratings = RatingsDialog(
                self, assessment, None if self._signed else self._case.assess
            )
            self.ratings.open()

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
