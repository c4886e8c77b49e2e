"""The tabs under the diagram: why the finding says what it says."""

from PySide6.QtWidgets import QSizePolicy, QTabWidget

from spanperch.display.tla_map import TlaMap
from spanperch.kinds.wording import wording_of
from spanperch.records.case import Case
from spanperch.records.review import Revision
from spanperch.report import prose, tables
from spanperch.views.drawing import charts
from spanperch.views.figure_view import FigureView
from spanperch.views.kinds.drawing import drawing_of
from spanperch.views.quantities import current_units
from spanperch.views.widgets import Paragraphs, Table, column, panel, row, scrolling
from spanperch_core.bridge import Bridge
from spanperch_models.vibration import Vibration


class Evidence(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        # Its share of the page stays the same, whichever tab is open.
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.shapes = FigureView("Measured and fitted mode shapes", 100)
        self.tla = FigureView("TLA by position and time", 100)
        self.shifts = FigureView("Frequency shifts since the baseline", 100)
        self.modes, self.changes, self.passes, self.piers = (Table(()) for _ in range(4))
        self.passes.wrap_text()
        self._bridge: Bridge | None = None
        self.change_summary, self.limits = Paragraphs(), Paragraphs()
        self.vibration, self._shaking = Table(()), Paragraphs("small")
        caption = Paragraphs("small")
        caption.setText(prose.TLA_CAPTION)
        changes = column(self.change_summary, (row((self.changes, 3), (self.shifts, 2)), 100), None)
        self._tabs = {
            "Piers": panel(column(self.piers, margin=8)),
            "Mode shapes": panel(column(self.shapes, margin=8)),
            "Frequencies": panel(column(self.modes, margin=8)),
            "TLA map": panel(row((self.tla, 4), (caption, 1), margin=8)),
            "Since baseline": panel(column(changes, margin=8)),
            "Vibration": panel(column((self.vibration, 1), self._shaking, margin=8)),
            "Data quality": panel(column(self.passes, margin=8)),
            "Limits": scrolling(column(self.limits, None, margin=10)),
        }
        for title, tab in self._tabs.items():
            self.addTab(tab, title)

    def show_revision(self, case: Case, revision: Revision, tla: TlaMap | None) -> None:
        analysed = revision.corrections.applied_to(case.recording)
        finding, bridge, units = revision.finding, analysed.bridge, current_units()
        self._bridge = bridge
        shapes = drawing_of(bridge).fitted_shapes(finding)
        self.shapes.show_figure(shapes[0] if shapes else None)
        self.tla.show_figure(charts.tla_heat_map(tla) if tla else None)
        self.piers.show_table(wording_of(finding, units).damage_table())
        self.modes.show_table(wording_of(finding).modes_table())
        self.passes.show_table(
            tables.pass_table(case.recording, revision.corrections, finding, units)
        )
        self.change_summary.setText(prose.change_summary(revision, analysed, units))
        change = finding.change if finding.change and finding.change.modes else None
        if change:
            self.changes.show_table(tables.change_table(change, units, not finding.evidence))
            self.shifts.show_figure(charts.frequency_shifts(change))
        self.changes.setVisible(bool(change))
        self.shifts.setVisible(bool(change))
        limits = prose.limits(finding, analysed, units)
        self.limits.setText("\n".join(f"•  {line}" for line in limits))
        for title, present in (
            (
                "Piers",
                bool(bridge and bridge.sways and self.piers.rowCount() and not finding.damage),
            ),
            ("Mode shapes", shapes is not None),
            ("Frequencies", bool(self.modes.rowCount())),
            ("TLA map", tla is not None),
        ):
            self.setTabVisible(self.indexOf(self._tabs[title]), present)

    def show_vibration(self, places: list[Vibration]) -> None:
        self.vibration.show_table(tables.vibration_table(places, current_units(), self._bridge))
        self._shaking.setText(prose.vibration_summary(places))

    def show_tab(self, title: str | None = None) -> None:
        """The named tab, or the first that has something to show."""
        first = next(index for index in range(self.count()) if self.isTabVisible(index))
        self.setCurrentIndex(self.indexOf(self._tabs[title]) if title else first)
