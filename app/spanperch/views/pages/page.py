"""What the pages share: the things on the inspector's desk, and the ways to ask for a change."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spanperch.records.folder import BridgeFolder
from spanperch.views.background import BusyBar
from spanperch.views.widgets import Item, column
from spanperch_core.crack import Crack
from spanperch_core.finding import PierState

if TYPE_CHECKING:
    from spanperch.records.case import Case


@dataclass(frozen=True)
class Planted:
    """The truth behind a demo's recording. It lives here alone, out of the analysis's reach."""

    path: Path
    cracks: tuple[Crack, ...] = ()
    piers: tuple[PierState, ...] = ()


@dataclass
class Desk:
    """`listed` is the folder whose recordings or bridges are in the table."""

    folder: BridgeFolder | None = None
    case: Case | None = None
    listed: Path | None = None
    planted: Planted | None = None
    visit_under_way: bool = False


class Page(QWidget):
    go = Signal(str)  # to the page of this name
    open_path = Signal(Path)  # a recording, a bridge or a folder of them
    open_case = Signal(object)
    changed = Signal()  # the desk, or whether this page shows simulated data

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.busy = BusyBar()

    @property
    def simulated(self) -> bool:
        return False

    def refresh(self) -> None:
        """Catch up with the desk. Called each time the page is shown, and when the units change."""

    def finish(self) -> None:
        """The window is closing: save what is unsaved, and let go of the drones."""

    def lay_out(self, *items: Item) -> None:
        self.setLayout(column(*items, spacing=10, margin=12))


class CasePage(Page):
    """A page about the open recording."""

    @property
    def case(self) -> Case:
        assert self.desk.case is not None
        return self.desk.case

    @property
    def simulated(self) -> bool:
        return self.case.recording.simulated
