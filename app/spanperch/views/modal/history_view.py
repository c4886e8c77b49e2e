"""A bridge's visits, each judged on those before it."""

from PySide6.QtWidgets import QWidget

from spanperch.records.folder import BridgeFolder
from spanperch.records.folder_history import folder_records
from spanperch.report.tables import HISTORY_HEADINGS, history_table
from spanperch.views.background import BusyBar
from spanperch.views.drawing.history import KEY, history_figure
from spanperch.views.figure_view import FigureView
from spanperch.views.quantities import current_units
from spanperch.views.widgets import Notice, Table, card, column, label
from spanperch_models.modal.history import JudgedVisit, history_of

_MOST_MODES = 4


class HistoryView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.visits: list[JudgedVisit] = []
        self.busy = BusyBar()
        self.verdict = Notice()
        self.chart = FigureView("Frequencies over visits", 230)
        self.table = Table(HISTORY_HEADINGS)
        self.table.setAccessibleName("Visits")
        self.table.setMinimumHeight(110)
        self.table.itemSelectionChanged.connect(self._explain)
        chart = card((self.chart, 1), label(KEY, "small", wrap=True))
        self.setLayout(column(self.busy, (chart, 5), self.verdict, (self.table, 2)))
        self.show_visits([])

    def show_folder(self, folder: BridgeFolder) -> None:
        self.busy.cancel()
        self.show_visits([])
        self.verdict.say()
        self.busy.start(
            "Comparing the visits",
            lambda progress: history_of(folder_records(folder, progress)),
            self.show_visits,
        )

    def show_visits(self, visits: list[JudgedVisit]) -> None:
        self.visits = visits
        self.chart.show_figure(history_figure(visits, _MOST_MODES) if visits else None)
        self.table.show_rows(history_table(visits, current_units()).rows)
        self.table.selectRow(len(visits) - 1)
        self._explain()

    def _explain(self) -> None:
        index = self.table.selected_index()
        if len(self.visits) < 2:
            self.verdict.say("A history needs two visits to the same bridge.")
        elif not index:
            self.verdict.say()
        else:
            change, is_changed = self.visits[index].change, self.visits[index].status == "changed"
            doubtful = is_changed or not change.modes or any(m.ambiguous for m in change.modes)
            self.verdict.say(
                " ".join([change.summary, *change.notes]), "warning" if doubtful else "neutral"
            )
