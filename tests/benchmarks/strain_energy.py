"""The strain-energy damage index of Stubbs, Kim and Farrar, along each girder or strip."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import linear_sum_assignment

from spanperch_models.modal.results import mac

_ELEMENTS_A_SPAN = 12
_LEAST_MAC = 0.8
_MOST_MODES = 6


def damage_index(deck, visit, baseline):
    """The greatest normalised index, its line from 1, and its position."""
    if visit.points != baseline.points:
        return 0.0, 0, 0.0
    now, then = (
        [np.nan_to_num(mode.shape) for mode in each.modes[:_MOST_MODES]]
        for each in (visit, baseline)
    )
    macs = np.array([[mac(a, b) for b in then] for a in now]).reshape(len(now), len(then))
    pairs = zip(*linear_sum_assignment(macs, maximize=True), strict=True)
    if not (pairs := [(now[a], then[b]) for a, b in pairs if macs[a, b] > _LEAST_MAC]):
        return 0.0, 0, 0.0
    places = np.array([point.location.place for point in visit.points])
    steps = (np.arange(_ELEMENTS_A_SPAN * len(deck.spans_m)) + 0.5) / _ELEMENTS_A_SPAN
    middles_m = np.interp(steps, range(len(deck.supports_m)), deck.supports_m)

    def shares(shape):
        curvatures = []
        for line_m in deck.lines_m:
            on_line = np.isclose(places[:, 1], line_m)
            along_m = np.append(places[on_line, 0], deck.supports_m)
            values = np.append(shape[on_line], np.zeros(len(deck.supports_m)))[along_m.argsort()]
            curvatures.append(
                CubicSpline(np.sort(along_m), values, bc_type="natural")(middles_m, 2)
            )
        return np.square(curvatures) / np.square(curvatures).sum()

    index = sum(1 + shares(a) for a, _ in pairs) / sum(1 + shares(b) for _, b in pairs)
    line, element = np.unravel_index(index.argmax(), index.shape)
    return (
        float((index.max() - index.mean()) / index.std()),
        int(line) + 1,
        float(middles_m[element]),
    )
