"""A study's loss curves, agreement plots and box plots. They need no display."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from spanperch.study.folder import StudyFolder
from spanperch.study.results import MODELS, UNITS, Results
from spanperch.study.tables import NOT_RUN
from spanperch_models.papers.recipes import TABLE_1

_COLOURS = ("#d55e00", "#0072b2", "#009e73")  # told apart by the colour-blind too
_RANGES = {"location": (0, 10, "m"), "severity": (0, 100, "%")}
_LEAST_ERROR = 0.005  # findings are rounded, and a logarithmic axis has no zero
_DATA = {False: "clean", True: "with sensor noise"}


def figures(folder: StudyFolder) -> Iterator[tuple[str, Figure]]:
    results = Results(folder)
    yield "loss curves", _losses(folder, results)
    yield "agreement", _agreement(results)
    yield "errors", _boxes(results)


def _losses(folder: StudyFolder, results: Results) -> Figure:
    figure, grid = _grid(len(results.spacings_m), sharey="row")
    for row, target in zip(grid, TABLE_1, strict=True):
        row[0].set(ylabel=f"{target.title()} loss", yscale="log")
        for axes, spacing_m in zip(row, results.spacings_m, strict=True):
            axes.set(title=f"S = {spacing_m:g} m", xlabel="Epoch")
            for each in folder.outcomes:
                if (each.run.recipe.target, each.run.spacing_m) == (target, spacing_m):
                    curves = (each.training_losses, each.validation_losses)
                    for losses, colour in zip(curves, _COLOURS, strict=False):
                        axes.plot(range(1, len(losses) + 1), losses, color=colour, lw=0.9)
            if not axes.lines:
                axes.set_xticks([])
                _mark_not_run(axes)
    _legend(figure, ("Training, a line for each seed", "Validation"))
    return figure


def _agreement(results: Results) -> Figure:
    figure, grid = _grid(2 * len(MODELS))
    columns = [(noisy, *pair) for noisy in _DATA for pair in zip(MODELS, _COLOURS, strict=True)]
    for row, target in zip(grid, TABLE_1, strict=True):
        low, high, unit = _RANGES[target]
        row[0].set_ylabel(f"Estimated {target} ({unit})")
        for axes, (noisy, model, colour) in zip(row, columns, strict=True):
            axes.set(xlim=(low, high), ylim=(low, high), aspect="equal")
            axes.set(title=f"{model},\n{_DATA[noisy]}", xlabel=f"True {target} ({unit})")
            shown = results.of(model, target, noisy, None)
            if not shown:
                _mark_not_run(axes)
                continue
            axes.axline((0, 0), slope=1, color="0.6", lw=0.8)
            truths = np.ravel([each.truths for each in shown])
            estimates = np.ravel([each.estimates for each in shown])
            drawn = np.clip(estimates, low, high)
            for marker, chosen in (("o", drawn == estimates), ("x", drawn != estimates)):
                style = {"color": colour, "alpha": 0.6, "ms": 4.5, "clip_on": False}
                axes.plot(truths[chosen], drawn[chosen], marker, in_layout=False, **style)
    figure.supxlabel("All spacings and seeds that were run. A cross lies beyond the edge.", size=10)
    return figure


def _boxes(results: Results) -> Figure:
    figure, grid = _grid(2, width_in=6.5, sharey="row")
    for row, target in zip(grid, TABLE_1, strict=True):
        row[0].set(ylabel=f"{target.title()} error ({UNITS[target]})", yscale="log")
        row[0].update_datalim([(0, _LEAST_ERROR), (0, _RANGES[target][1])])
        for axes, noisy in zip(row, _DATA, strict=True):
            for place, spacing_m in enumerate(results.spacings_m):
                for shift, model, colour in zip((-0.27, 0, 0.27), MODELS, _COLOURS, strict=True):
                    seeds = results.of(model, target, noisy, spacing_m)
                    if not seeds:
                        style = {"rotation": 90, "transform": axes.get_xaxis_transform()}
                        _mark_not_run(axes, place + shift, **style)
                        continue
                    errors = np.abs([np.subtract(r.estimates, r.truths) for r in seeds])
                    axes.boxplot(
                        np.maximum(errors[np.isfinite(errors)], _LEAST_ERROR),
                        positions=[place + shift],
                        widths=0.22,
                        whis=(0, 100),
                        patch_artist=True,
                        boxprops={"facecolor": colour},
                        medianprops={"color": "black"},
                    )
            axes.set_xticks(range(len(results.spacings_m)), [f"{s:g}" for s in results.spacings_m])
            axes.set(title=_DATA[noisy].capitalize(), xlabel="Spacing S (m)")
            axes.set_xlim(-0.5, len(results.spacings_m) - 0.5)
    _legend(
        figure, MODELS, f"Quartiles and extremes; errors under {_LEAST_ERROR:g} are drawn at it"
    )
    return figure


def _grid(columns: int, width_in: float = 2.3, **sharing: Any) -> tuple[Figure, Any]:
    figure = Figure((width_in * columns, 6), layout="constrained")
    return figure, figure.subplots(len(TABLE_1), columns, **sharing)


def _mark_not_run(axes: Any, x: float = 0.5, **style: Any) -> None:
    style = {"transform": axes.transAxes, "color": "0.45", "ha": "center", "va": "center"} | style
    axes.text(x, 0.5, NOT_RUN, **style)


def _legend(figure: Figure, labels: tuple[str, ...], title: str | None = None) -> None:
    keys = [Line2D([], [], color=colour, lw=4) for colour in _COLOURS[: len(labels)]]
    figure.legend(keys, labels, loc="outside lower center", ncols=3, frameon=False, title=title)
