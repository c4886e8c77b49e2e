"""The three ways in, and the bridges opened lately."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QPushButton

from spanperch.records.folder import BridgeFolder, is_bridge_folder
from spanperch.records.preferences import preferences, work_folder
from spanperch.views.diagram import elevation
from spanperch.views.drawing.scene import Scene
from spanperch.views.figure_view import FigureView
from spanperch.views.file_dialogs import RECORDINGS, ask_for_folder, ask_to_open
from spanperch.views.pages.page import Page, Workspace
from spanperch.views.widgets import Table, button, card, column, label, panel, row
from spanperch.wording import counted
from spanperch_core.errors import InputError
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.location import Location
from spanperch_core.vehicle import Vehicle

_EMBLEM = Scene(
    PAPER_GIRDER,
    points=[Location(x) for x in range(1, 10)],
    measured=[Location(x) for x in range(1, 6)],
    sensors={"1": Location(6), "2": Location(7), "3": Location(5)},
    vehicle=Vehicle((2500, 2500), (0, 0.8)),
    vehicle_m=4.6,
)


class StartPage(Page):
    new_inspection = Signal()
    from_inventory = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.new_tile = _tile(
            "New inspection",
            "Describe a bridge, plan the perches and record a visit with your drones.",
            "Ctrl+N",
            self.new_inspection.emit,
        )
        self.open_tile = _tile(
            "Open a recording",
            "See its finding, replay it, correct it and write the report.",
            "Ctrl+O",
            self.ask_for_recording,
        )
        self.demo_tile = _tile(
            "Demo",
            "Plant a crack, and watch simulated drones find it. No hardware needed.",
            "Ctrl+D",
            lambda: self.go.emit("Demo"),
        )
        self.recent = Table(("Name", "Holds", "Where"))
        self.recent.clicked.connect(self._open_recent)
        self.recent.activated.connect(self._open_recent)
        self._nothing_yet = label("Bridges and recordings that you open are listed here.", "muted")
        self._paths: list[Path] = []
        title = column(
            None,
            label("Spanperch", "display"),
            label("Find cracks in bridges from how they vibrate.", "muted"),
            None,
        )
        emblem = FigureView("A girder with three perched drones", 125, elevation(_EMBLEM))
        emblem.setFixedHeight(125)
        self.import_button = button("Import logger files…", self._import)
        self.inventory_button = button("Start from an inventory…", self._ask_for_inventory)
        actions = row(
            label("Recent bridges", "heading"),
            None,
            button("Open a bridge or a folder…", self.ask_for_folder),
            self.inventory_button,
            self.import_button,
        )
        body = panel(
            column(
                row((title, 2), (emblem, 3)),
                row(self.new_tile, self.open_tile, self.demo_tile, spacing=14),
                (card(actions, self._nothing_yet, (self.recent, 100), None), 1),
                spacing=14,
            )
        )
        body.setMaximumWidth(1120)
        self.lay_out(row(None, (body, 100), None))

    def refresh(self) -> None:
        # Path.exists raises for a drive that has gone, or a folder that may no longer be read.
        self._paths = list(filter(os.path.exists, preferences().recent))
        self.recent.show_rows([(*_summary(path), str(path.parent)) for path in self._paths])
        self.recent.setVisible(bool(self._paths))
        self._nothing_yet.setVisible(not self._paths)

    def ask_for_recording(self) -> None:
        if path := ask_to_open(self, "Open a recording", RECORDINGS, work_folder()):
            self.open_path.emit(path)

    def ask_for_folder(self) -> None:
        if path := ask_for_folder(self, "Open a bridge, or a folder of them", work_folder()):
            self.open_path.emit(path)

    def _open_recent(self) -> None:
        if (index := self.recent.selected_index()) is not None:
            self.open_path.emit(self._paths[index])

    def _ask_for_inventory(self) -> None:
        from spanperch.views.pages.inventory import InventoryDialog

        if path := ask_to_open(self, "Open a National Bridge Inventory file", "Text (*.txt *.csv)"):
            self.inventory = InventoryDialog(self, path)
            self.inventory.chosen.connect(self.from_inventory)
            self.inventory.open()

    def _import(self) -> None:
        from spanperch.views.importing.dialog import ImportDialog

        names, _ = QFileDialog.getOpenFileNames(self, "Choose the files of one visit")
        if names:
            self.importer = ImportDialog([Path(name) for name in names], self)
            self.importer.imported.connect(self.open_path)
            self.importer.open()


def _tile(title: str, words: str, keys: str, action: Callable[[], object]) -> QPushButton:
    tile = button("", action, "tile")
    tile.setAccessibleName(title)
    parts = (label(title, "title"), label(words, "muted", wrap=True), label(keys, "small"))
    for part in parts:
        part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    tile.setLayout(column(*parts[:2], None, parts[2], margin=18))
    return tile


def _summary(path: Path) -> tuple[str, str]:
    try:
        if not is_bridge_folder(path):
            return path.name, "A folder" if path.is_dir() else "A recording"
        folder = BridgeFolder.open(path)
    except InputError, OSError:
        return path.name, "A description that cannot be read"
    unfinished = ", and one to resume" if folder.unfinished_visit() else ""
    return folder.bridge.identity, counted(len(folder.visits()), "visit") + unfinished
