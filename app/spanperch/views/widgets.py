"""The small parts that every view is built from. Users' text never becomes markup in any."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QStyledItemDelegate,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from spanperch.views.theme import Tone
from spanperch.wording import capitalised

if TYPE_CHECKING:
    from spanperch.wording import TextTable

type Part = QWidget | QLayout
# In a row or column, None is empty stretch and (part, n) takes n shares of the spare room.
type Item = Part | tuple[Part, int] | None
# A table's cell is its text, or its text and the number it sorts by.
type Cell = str | tuple[str, float]


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Roles: display, title, heading, lead, muted, small, badge and notice."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if wrap or role == "title":
        widget.setMinimumWidth(40)
    return widget


def set_tone(widget: QWidget, tone: Tone | None) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def lock(control: QComboBox | QLineEdit | QPlainTextEdit, is_locked: bool) -> None:
    """It looks fixed, but is not greyed out, which would make what was signed hard to read."""
    if isinstance(control, QComboBox):
        control.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, is_locked)
        control.setFocusPolicy(Qt.FocusPolicy.NoFocus if is_locked else Qt.FocusPolicy.StrongFocus)
    else:
        control.setReadOnly(is_locked)
    if is_locked:
        control.clearFocus()
    set_tone(control, "neutral" if is_locked else None)


class Paragraphs(QLabel):
    """Plain text that wraps, and that can be selected and copied."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setProperty("role", role)
        self.setWordWrap(True)
        # One long word, such as a path, must not widen the window.
        self.setMinimumWidth(40)


class Notice(Paragraphs):
    """A boxed message that takes no room while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__("notice")
        self.hide()

    def say(self, text: str = "", tone: Tone = "neutral") -> None:
        self.setText(capitalised(text) if text.partition(" ")[0].isalpha() else text)
        set_tone(self, tone)
        self.setVisible(bool(text))


def button(
    text: str, action: Callable[[], object] | None = None, role: str = "", shortcut: str = ""
) -> QPushButton:
    """Roles: primary and danger."""
    widget = QPushButton(text.replace("&", "&&"))
    widget.setProperty("role", role)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAutoDefault(False)
    if action:
        widget.clicked.connect(lambda: action())
    if shortcut:
        widget.setShortcut(QKeySequence(shortcut))
        widget.setToolTip(f"Shortcut: {shortcut}")
    return widget


def choice(options: Mapping[str, Any], changed: Callable[[], object] | None = None) -> QComboBox:
    """A drop-down of texts, whose `currentData()` is the value given for each."""
    widget = QComboBox()
    widget.setItemDelegate(QStyledItemDelegate(widget))
    for text, value in options.items():
        widget.addItem(text, value)
    if changed:
        widget.currentIndexChanged.connect(lambda _: changed())
    return widget


def row(*items: Item, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margin)


def column(*items: Item, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margin)


def _filled[Box: QBoxLayout](box: Box, items: Iterable[Item], spacing: int, margin: int) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QWidget):
            box.addWidget(part, stretch)
        else:
            box.addLayout(part, stretch)
    return box


def panel(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def card(*items: Item, title: str = "", margin: int = 12) -> QFrame:
    heading = [label(title, "heading")] if title else []
    return panel(column(*heading, *items, margin=margin), "card")


def captioned(caption: str, control: QWidget) -> QFrame:
    if caption.strip():
        control.setAccessibleName(caption)
    return panel(column(label(caption, "small"), control, spacing=3))


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(panel(layout))
    return area


class Question(QDialog):
    """Cancel has the focus, so that a stray Enter or space agrees to nothing."""

    def __init__(
        self, parent: QWidget, question: str, detail: str, yes: str, asks: str = ""
    ) -> None:
        """With `asks`, it also has a line for an `answer`."""
        super().__init__(parent)
        self.answer = QLineEdit(maxLength=200, placeholderText=asks)
        self.setWindowTitle("Spanperch")
        self.question = label(question, "title", wrap=True)
        self.yes_button, self.no_button = (
            button(yes, self.accept, "primary"),
            button("Cancel", self.reject),
        )
        self.no_button.setDefault(True)
        answers = row(None, self.no_button, self.yes_button)
        self.setLayout(
            column(
                self.question,
                label(detail, "lead", True),
                *[self.answer] * bool(asks),
                answers,
                spacing=14,
                margin=18,
            )
        )
        self.setFixedSize(500, self.heightForWidth(500))
        self.no_button.setFocus()


def confirm(parent: QWidget, question: str, detail: str, yes: str) -> bool:
    dialog = Question(parent, question, detail, yes)
    agreed = dialog.exec()
    dialog.deleteLater()
    return bool(agreed)


class _SortedCell(QTableWidgetItem):
    def __init__(self, cell: Cell, index: int) -> None:
        super().__init__(cell if isinstance(cell, str) else cell[0])
        self.key: tuple[int, Any] = (1, cell.casefold()) if isinstance(cell, str) else (0, cell[1])
        self.index = index
        if len(self.text()) > 40:  # it may be cut short; a tool tip would read markup
            self.setToolTip(f"<p>{html.escape(self.text())}</p>")

    def __lt__(self, other: QTableWidgetItem) -> bool:
        return isinstance(other, _SortedCell) and self.key < other.key


class Table(QTableWidget):
    """Read-only rows, of which one can be selected."""

    def __init__(self, headings: Sequence[str], sortable: bool = False) -> None:
        super().__init__(0, len(headings))
        self.setHorizontalHeaderLabels(list(headings))
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(36)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setMaximumSectionSize(420)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(sortable)

    def wrap_text(self) -> None:
        """For a table of sentences, none of which may be cut short."""
        self.setWordWrap(True)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setMaximumSectionSize(280)
        self.verticalHeader().setMinimumSectionSize(36)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)

    def show_table(self, table: TextTable) -> None:
        self.setColumnCount(len(table.headings))
        self.setHorizontalHeaderLabels(list(table.headings))
        self.show_rows(table.rows)

    def show_rows(self, rows: Sequence[Sequence[Cell]]) -> None:
        sortable = self.isSortingEnabled()
        self.setSortingEnabled(False)
        self.setRowCount(0)
        self.setRowCount(len(rows))
        for index, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                self.setItem(index, place, _SortedCell(cell, index))
        self.setSortingEnabled(sortable)

    def select_index(self, index: int) -> None:
        cells = (self.item(row, 0) for row in range(self.rowCount()))
        self.selectRow(
            next((c.row() for c in cells if isinstance(c, _SortedCell) and c.index == index), -1)
        )

    def selected_index(self) -> int | None:
        """The selected row's place among those given to `show_rows`, however they are sorted."""
        return next((c.index for c in self.selectedItems() if isinstance(c, _SortedCell)), None)
