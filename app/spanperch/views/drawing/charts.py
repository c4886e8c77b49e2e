"""The charts of a finding's evidence."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from spanperch.display.tla_map import TlaMap
from spanperch.views.drawing.canvas import (
    CENTRE,
    LEFT,
    RIGHT,
    Canvas,
    Figure,
    Scale,
    draw_ruler,
    round_ticks,
    span_scale,
)
from spanperch.wording import compact_number
from spanperch_core.change import ModalChange
from spanperch_core.girder_evidence import AlongSpan, FittedMode

_MAP_SHADES = 12


def draw_along_span(
    canvas: Canvas,
    rect: QRectF,
    span_m: float,
    title: str,
    stretches: Sequence[AlongSpan],
    to_pct: float,
    colour: str,
    dashed: Sequence[AlongSpan] = (),
) -> None:
    """A filled curve of percentages, lined up under the elevation, and a lower dashed one."""
    theme, along = canvas.theme, span_scale(rect, 0, span_m)
    values = [
        np.minimum(np.nan_to_num(np.array(s.values) * to_pct, nan=100), 100) for s in stretches
    ]
    if not (curves := [pair for pair in zip(stretches, values, strict=True) if len(pair[1])]):
        return
    peak = np.concatenate(values).max()
    ceiling = next(top for top in (10, 20, 50, 100) if top >= peak)
    up = Scale(0, ceiling, rect.bottom() - 8, rect.top() + 24)
    canvas.text(along.start, rect.top() + 12, title, LEFT, theme.muted, 12, room=along.pixels)
    lines = [
        [(along(x), up(y)) for x, y in zip(curve.positions_m, heights, strict=True)]
        for curve, heights in curves
    ]
    for points in lines:
        floor = [(points[-1][0], up.start), (points[0][0], up.start)]
        canvas.polygon([*points, *floor], theme.wash(colour, 0.22))
    for level in (0, ceiling / 2, ceiling):
        y = up(level)
        canvas.line([(along.start, y), (along.end, y)], theme.grid if level else theme.muted)
        canvas.text(along.start - 7, y, f"{level:g}%", RIGHT, theme.muted, 11)
    for points in lines:
        canvas.line(points, colour, 1.8)
    for curve in dashed:
        lower = zip(curve.positions_m, curve.values, strict=True)
        canvas.line([(along(x), up(min(y, ceiling))) for x, y in lower], theme.text, 1.2, True)


def shape_rows(count: int, width: float) -> int:
    return math.ceil(count / max(width // 140, 1))


def mode_shapes(modes: tuple[FittedMode, ...], span_m: float) -> Figure:
    """Dots for what was measured, and a line for the fitted beam."""

    def draw(canvas: Canvas, rect: QRectF) -> None:
        theme = canvas.theme
        down = max(shape_rows(len(modes), rect.width()), 1)
        across = max(math.ceil(len(modes) / down), 1)
        width, height = rect.width() / across, (rect.height() - 22) / down
        for index, mode in enumerate(modes):
            left, top = rect.left() + index % across * width, rect.top() + index // across * height
            along = Scale(0, span_m, left + 12, left + width - 12)
            up = Scale(-1.25, 1.25, top + height - 2, top + 20)
            title = f"Mode {mode.order}: {mode.frequency_hz:.2f} Hz"
            canvas.text(left + width / 2, top + 10, title, CENTRE, size=11, bold=True, room=width)
            canvas.line([(along.start, up(0)), (along.end, up(0))], theme.line)
            fitted, measured = (
                [
                    (along(x), up(min(max(y, -1.25), 1.25)))
                    for x, y in zip(shape.positions_m, shape.values, strict=True)
                    if math.isfinite(y)
                ]
                for shape in (mode.fitted_shape, mode.measured_shape)
            )
            canvas.line(fitted, theme.accent, 1.8)
            for x, y in measured:
                canvas.dot(x, y, 3 if len(measured) < 25 else 1.6, theme.text)
        x, y = rect.center().x(), rect.bottom() - 9
        canvas.dot(x - 100, y, 3, theme.text)
        canvas.text(x - 91, y, "Measured", LEFT, theme.muted, 11)
        canvas.line([(x - 4, y), (x + 16, y)], theme.accent, 1.8)
        canvas.text(x + 22, y, "Fitted beam", LEFT, theme.muted, 11)

    return draw


def frequency_shifts(change: ModalChange) -> Figure:
    """Each mode's shift since the baseline, with two standard deviations either side."""

    def draw(canvas: Canvas, rect: QRectF) -> None:
        theme, modes = canvas.theme, change.modes
        reach = 1.1 * max([1.0, *(abs(m.shift_pct) + 2 * m.shift_sd_pct for m in modes)])
        across = Scale(-reach, reach, rect.left() + 68, rect.right() - 64)
        down = Scale(-0.5, max(len(modes), 1) - 0.5, rect.top() + 4, rect.bottom() - 38)
        for tick in round_ticks(-reach, reach, across.pixels / 56):
            x = across(tick)
            canvas.line([(x, down.start), (x, down.end)], theme.grid if tick else theme.muted)
            canvas.text(x, down.end + 10, f"{tick:+g}%" if tick else "0", CENTRE, theme.muted, 11)
        words = "Frequency shift, ± 2 standard deviations"
        y = rect.bottom() - 9
        canvas.text(rect.center().x(), y, words, CENTRE, theme.muted, 11, room=rect.width())
        for index, mode in enumerate(modes):
            y, colour = down(index), theme.danger if mode.flagged else theme.accent
            canvas.text(across.start - 8, y, f"{mode.baseline_hz:.1f} Hz", RIGHT, size=11)
            ends = (mode.shift_pct + side * 2 * mode.shift_sd_pct for side in (-1, 1))
            canvas.line([(across(end), y) for end in ends], colour, 2)
            canvas.dot(
                across(mode.shift_pct), y, 4, colour if mode.flagged else theme.surface, colour
            )
            if mode.flagged:
                canvas.text(across.end + 8, y, "changed", LEFT, colour, 11, True)

    return draw


def tla_heat_map(tla: TlaMap) -> Figure:
    """Position across and time down, so that it reads against the elevation."""

    def draw(canvas: Canvas, rect: QRectF) -> None:
        theme, positions_m = canvas.theme, tla.positions_m
        along = span_scale(rect, 0, tla.span_m)
        down = Scale(tla.start_s, tla.end_s, rect.top() + 24, rect.bottom() - 24)
        peak = float(np.nanmax(tla.rms_m_s4, initial=1e-12))
        shades = [theme.wash(theme.accent, k / _MAP_SHADES) for k in range(_MAP_SHADES + 1)]
        levels = np.round(np.nan_to_num(tla.rms_m_s4) / peak * _MAP_SHADES).astype(int)
        # Each sensor's column reaches half way to its neighbour, but not across a wide gap.
        gaps_m = np.diff(positions_m)
        usual_m = float(np.median(gaps_m)) if len(gaps_m) else tla.span_m / 10
        halves_m = np.concatenate([[usual_m], np.minimum(gaps_m, 1.5 * usual_m), [usual_m]]) / 2
        step = down.pixels / levels.shape[1]
        canvas.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for index, (x_m, column) in enumerate(zip(positions_m, levels, strict=True)):
            left = along(max(x_m - halves_m[index], 0))
            right = along(min(x_m + halves_m[index + 1], tla.span_m))
            y = down.start
            for level, run in groupby(column.tolist()):
                height = step * len(list(run))
                if level:
                    canvas.painter.fillRect(QRectF(left, y, right - left, height), shades[level])
                y += height
        canvas.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        canvas.box(QRectF(along.start, down.start, along.pixels, down.pixels), None, theme.line)
        draw_ruler(canvas, along, down.end)
        for tick in round_ticks(tla.start_s, tla.end_s, down.pixels / 26):
            canvas.text(along.start - 7, down(tick), f"{tick:g} s", RIGHT, theme.muted, 11)
        title = f"TLA below {tla.cutoff_hz:g} Hz, by position and time since the vehicle entered"
        canvas.text(rect.left() + 4, rect.top() + 10, title, LEFT, theme.muted, room=rect.width())
        step = (down.pixels - 44) / len(shades)
        for index, shade in enumerate(reversed(shades)):
            canvas.box(
                QRectF(along.end + 26, down.start + 28 + index * step, 12, step + 0.5), shade
            )
        for y, words in (
            (down.start + 4, "m/s⁴"),
            (down.start + 18, compact_number(peak)),
            (down.end - 7, "0"),
        ):
            canvas.text(along.end + 32, y, words, CENTRE, theme.muted, 11)

    return draw
