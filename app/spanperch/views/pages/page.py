"""What the pages share: what the inspector has open, and the ways to ask for a change."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spanperch.kinds.simulation import Simulation
from spanperch.records.folder import BridgeFolder
from spanperch.views.background import BusyBar
from spanperch.views.widgets import Item, column

if TYPE_CHECKING:
    from spanperch.records.case import Case


@dataclass(frozen=True)
class Planted:
    """The truth behind a demo's recording. It lives here alone, out of the analysis's reach."""

    path: Path
    simulation: Simulation


@dataclass
class Workspace:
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
    changed = Signal()  # the workspace, or whether this page shows simulated data

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.busy = BusyBar()

    @property
    def simulated(self) -> bool:
        return False

    def refresh(self) -> None:
        """Catch up with the workspace, each time the page is shown or the units change."""

    def finish(self) -> None:
        """The window is closing: save what is unsaved, and let go of the drones."""

    def lay_out(self, *items: Item) -> None:
        self.setLayout(column(*items, spacing=10, margin=12))


class CasePage(Page):
    """A page about the open recording."""

    @property
    def case(self) -> Case:
        assert self.workspace.case is not None
        return self.workspace.case

    @property
    def simulated(self) -> bool:
        # It is still the current page for a moment after its recording has been closed.
        return bool(self.workspace.case and self.case.recording.simulated)
