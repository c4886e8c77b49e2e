"""Frequencies over visits, with the temperature where it was noted."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from spanperch.views.background import BusyBar
from spanperch.views.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas, Figure, Scale, round_ticks
from spanperch.views.figure_view import FigureView
from spanperch.views.quantities import current_units
from spanperch.views.widgets import Notice, Table, card, column, label
from spanperch.wording import visit_date
from spanperch_core.change import ModeChange
from spanperch_core.recording import Recording
from spanperch_models.modal.compare import Comparison, history_of

_MOST_MODES = 6
_TEMPERATURE_PIXELS = 64
_KEY = "Bars are two standard deviations. A filled dot has moved beyond its uncertainty."


class HistoryView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.visits: list[Comparison] = []
        self.busy = BusyBar()
        self.verdict = Notice()
        self.chart = FigureView("Frequencies over visits", 230)
        self.table = Table(("Visit", "Date", "Temperature", "Against the baseline"))
        self.table.setAccessibleName("Visits")
        self.table.setMinimumHeight(110)
        self.table.itemSelectionChanged.connect(self._explain)
        chart = card(
            (self.chart, 1),
            label(_KEY, "small", wrap=True),
            title="Frequency shift since the baseline",
        )
        self.setLayout(column(self.busy, (chart, 5), self.verdict, (self.table, 2)))
        self._show([])

    def set_visits(
        self, recordings: Sequence[Recording], baseline: Recording | None = None
    ) -> None:
        """Without a `baseline`, the earliest visit serves."""
        self.busy.cancel()
        self._show([])
        others = [recording for recording in recordings if recording is not baseline]
        if len(others) + (baseline is not None) > 1:
            self.verdict.say()
            self.busy.start(
                "Comparing the visits",
                lambda progress: history_of(others, baseline, progress),
                self._show,
            )

    def _show(self, visits: list[Comparison]) -> None:
        self.visits, degrees = visits, current_units().temperature.text
        self.chart.show_figure(history_figure(visits) if visits else None)
        self.table.show_rows(
            [
                (
                    _name(visit, number),
                    visit_date(visit.recording),
                    "Not noted" if visit.temperature_c is None else degrees(visit.temperature_c),
                    visit.change.summary if number else "The baseline",
                )
                for number, visit in enumerate(visits)
            ]
        )
        self.table.selectRow(len(visits) - 1)
        self._explain()

    def _explain(self) -> None:
        index = self.table.selected_index()
        if not self.visits:
            self.verdict.say("A history needs two visits to the same bridge.")
        elif not index:
            self.verdict.say()
        else:
            change = self.visits[index].change
            doubtful = change.flagged or not change.modes or any(m.ambiguous for m in change.modes)
            self.verdict.say(
                " ".join([change.summary, *change.notes]), "warning" if doubtful else "neutral"
            )


def history_figure(visits: Sequence[Comparison]) -> Figure:
    """The first visit is the baseline. Modes that moved are shown first, then the lowest."""
    tracks: dict[float, list[tuple[int, ModeChange]]] = {}
    for number, visit in enumerate(visits):
        for mode in visit.change.modes:
            if not mode.ambiguous:
                tracks.setdefault(mode.baseline_hz, []).append((number, mode))
    ranked = sorted(
        (hz for hz in tracks if len(tracks[hz]) > 1),
        key=lambda hz: (not any(mode.flagged for _, mode in tracks[hz]), hz),
    )
    shown = sorted(ranked[:_MOST_MODES])

    def draw(canvas: Canvas, rect: QRectF) -> None:
        theme = canvas.theme
        noted = any(visit.temperature_c is not None for visit in visits)
        across = Scale(-0.4, len(visits) - 0.6, rect.left() + 56, rect.right() - 96)
        ends = [
            m.shift_pct + side * 2 * m.shift_sd_pct
            for hz in shown
            for n, m in tracks[hz]
            if n
            for side in (-1, 1)
        ]
        bottom = rect.bottom() - 26 - _TEMPERATURE_PIXELS * noted
        up = Scale(1.08 * min([-1, *ends]), 1.08 * max([1, *ends]), bottom, rect.top() + 8)
        for tick in round_ticks(up.low, up.high, up.pixels / 34):
            canvas.line(
                [(across.start, up(tick)), (across.end, up(tick))],
                theme.grid if tick else theme.muted,
            )
            canvas.text(
                across.start - 8, up(tick), f"{tick:+g}%" if tick else "0", RIGHT, theme.muted, 11
            )
        pitch = across(1) - across(0)
        for index, hz in enumerate(shown):
            colour = theme.series_colour(index)
            aside = (index - (len(shown) - 1) / 2) * min(9, pitch / 12)
            canvas.line([(across(n) + aside, up(m.shift_pct)) for n, m in tracks[hz]], colour, 1.4)
            for number, mode in tracks[hz]:
                x, reach = across(number) + aside, 2 * mode.shift_sd_pct * bool(number)
                canvas.line(
                    [(x, up(mode.shift_pct - reach)), (x, up(mode.shift_pct + reach))], colour
                )
                canvas.dot(
                    x,
                    up(mode.shift_pct),
                    5.5 if mode.flagged else 3.5,
                    colour if mode.flagged else theme.surface,
                    colour,
                )
            y = rect.top() + 14 + 20 * index
            canvas.line([(across.end + 10, y), (across.end + 24, y)], colour, 3)
            canvas.text(across.end + 30, y, f"{hz:.4g} Hz", LEFT, size=11)
        every = int(84 // pitch) + 1
        for number, visit in list(enumerate(visits))[::every]:
            when = (
                visit_date(visit.recording)[:10]
                if visit.recording.recorded_at
                else _name(visit, number)
            )
            canvas.text(
                across(number),
                rect.bottom() - 10,
                when,
                CENTRE,
                theme.muted,
                11,
                room=every * pitch - 6,
            )
        if noted:
            _draw_temperatures(canvas, visits, across, bottom, every)

    return draw


def _draw_temperatures(
    canvas: Canvas, visits: Sequence[Comparison], across: Scale, top: float, every: int
) -> None:
    muted = canvas.theme.muted
    noted = [(n, v.temperature_c) for n, v in enumerate(visits) if v.temperature_c is not None]
    degrees = [value for _, value in noted]
    up = Scale(min(degrees) - 1, max(degrees) + 1, top + _TEMPERATURE_PIXELS, top + 26)
    canvas.line([(across(number), up(value)) for number, value in noted], muted, dashed=True)
    for number, value in noted:
        canvas.dot(across(number), up(value), 3, muted)
        if not number % every:
            words = canvas.units.temperature.text(value)
            canvas.text(across(number), up(value) - 12, words, CENTRE, muted, 11)
    canvas.text(across.end + 10, top + 44, "Temperature", LEFT, muted, 11)


def _name(visit: Comparison, number: int) -> str:
    return visit.recording.path.name if visit.recording.path else f"Visit {number + 1}"
