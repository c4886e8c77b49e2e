"""A coarse search for where the fit should start, since the likelihood has many peaks.

On a logarithmic axis of frequency, overall stiffness only slides the transfer along.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from spanperch_core.arrays import Complexes, Floats, Integers
from spanperch_core.frame import Frame
from spanperch_models.frame.likelihood import BAND_WIDTH, Spectra
from spanperch_models.frame.unknowns import STATE_FLEXIBILITIES, Unknowns, softness
from spanperch_sim.frame import FrameModel, frame_model

_WIDEST_SHIFT = 25  # of all frequencies, in bands
_EVERY_SHIFT = np.arange(1 - _WIDEST_SHIFT, _WIDEST_SHIFT, 2)
_MODULUS_SD = 0.3
_DAMPING = 0.04
_SHEARS = (0.0, 0.8, 1.6, 2.6)
_SWAYS_PCT = (0.0, 0.4, 1.0, 2.0, 3.5, 6.0, 9.0)
_LOG_HEIGHTS = (0.05, 0.1, 0.15)
_LOG_SPAN = 0.09
_OF_THE_WHOLE = ("log_pier_inertia", "log_pier_area", "log_deck_mass", "log_deck_inertia")
_LOG_SECTION = 0.22
_MISDESCRIPTION_COST = 3.0  # in log likelihood


class _Misdescription(NamedTuple):
    """An unknown's name and value, at one pier or span or else at all."""

    name: str = "log_height"
    place: int | None = None
    value: float = 0.0


class _Candidate(NamedTuple):
    states: tuple[int, ...]
    shear: float = 0.0
    sway_pct: float = 0.0
    misdescription: _Misdescription = _Misdescription()

    def with_state(self, pier: int, state: int) -> Self:
        return self._replace(states=(*self.states[:pier], state, *self.states[pier + 1 :]))

    def either_way(self, name: str, place: int | None, size: float) -> list[Self]:
        """With that unknown too small by `size`, and too great."""
        return [
            self._replace(misdescription=_Misdescription(name, place, value))
            for value in (-size, size)
        ]

    def vector(self, unknowns: Unknowns) -> Floats:
        softnesses = softness(STATE_FLEXIBILITIES[list(self.states)])
        vector = unknowns.vector(softness=softnesses, shear=self.shear, sway_pct=self.sway_pct)
        name, place, value = self.misdescription
        places = np.flatnonzero(unknowns.vector(**{name: 1}))
        vector[places if place is None else places[place]] = value
        return vector


def starting_points(
    frame: Frame, spectra: Sequence[Spectra], guess: Sequence[int]
) -> Iterator[Floats]:
    """The best, then the best with every pier intact, then with each other misdescription."""
    search, piers = _Search(frame, spectra), len(frame.pier_heights_m)
    starts = [(state,) * piers for state in (0, 2, 3)] + [tuple(guess)] * bool(guess)
    options = [_Candidate(*each) for each in product(starts, _SHEARS[::2])]
    options += [
        _Candidate(states, 0.0, sway) for states in starts[1:3] for sway in _SWAYS_PCT[2::2]
    ]
    drawn = search.swept(search.swept(search.best_of(options)))
    misdescribed = search.with_each_misdescription(drawn)
    best = search.swept(min(drawn, *misdescribed, key=search.cost))
    yield search.vector(best)
    intact = search.best_of(_Candidate((0,) * piers, shear) for shear in _SHEARS)
    if drawn != intact:
        misdescribed += search.with_each_misdescription(intact)[:2]
    seen = {best}
    for rival in sorted((drawn, *misdescribed), key=search.cost):
        if (swept := search.swept(rival)) not in seen:
            seen.add(swept)
            yield search.vector(swept)


class _Search:
    def __init__(self, frame: Frame, spectra: Sequence[Spectra]) -> None:
        self._unknowns, self._spectra = Unknowns(frame), spectra
        highest_hz = _coarse_model(frame).highest_hz
        self._places = [
            np.rint(np.log(each.at_hz[each.at_hz < highest_hz]) / BAND_WIDTH).astype(int)
            for each in spectra
        ]
        every = np.concatenate(self._places)
        self._axis = range(every.min() - _WIDEST_SHIFT, every.max() + _WIDEST_SHIFT + 1)
        self._found: dict[_Candidate, tuple[float, int]] = {}

    def cost(self, candidate: _Candidate) -> float:
        return self._found[candidate][0]

    def vector(self, candidate: _Candidate) -> Floats:
        stiffer = self._unknowns.vector(log_modulus=2 * BAND_WIDTH * self._found[candidate][1])
        return candidate.vector(self._unknowns) + stiffer

    def swept(self, best: _Candidate) -> _Candidate:
        """After trying each pier's other states, and the next shears and sways, in turn."""
        for pier in range(len(best.states)):
            best = self.best_of([best.with_state(pier, state) for state in range(4)], best)
        best = self.best_of(best._replace(shear=each) for each in _beside(best.shear, _SHEARS))
        sways = _beside(best.sway_pct, _SWAYS_PCT)
        return self.best_of(best._replace(sway_pct=each) for each in sways)

    def with_each_misdescription(self, drawn: _Candidate) -> list[_Candidate]:
        """The best candidate for each thing that may be wrongly described, from the best down."""
        found = []
        for pier, state in enumerate(drawn.states):
            # A taller pier passes for a more damaged one, and a shorter pier hides damage.
            ways = {(state, 1), (0, 1), (state, -1), (min(state + 1, 3), -1)}
            options = (
                drawn.with_state(pier, other)._replace(
                    misdescription=_Misdescription("log_height", pier, sign * size)
                )
                for (other, sign), size in product(sorted(ways), _LOG_HEIGHTS)
            )
            found.append(self.best_of(options, drawn))
        for span in range(len(drawn.states) + 1):
            found.append(self.best_of(drawn.either_way("log_span", span, _LOG_SPAN), drawn))
        for name in _OF_THE_WHOLE:
            found.append(self.best_of(drawn.either_way(name, None, _LOG_SECTION)))
        return sorted(found, key=self.cost)

    def best_of(self, options: Iterable[_Candidate], like: _Candidate | None = None) -> _Candidate:
        """The deck's stretching fixes overall stiffness, so it stays near that of one `like` it."""
        shifts = _EVERY_SHIFT
        if like:
            shifts = (self._found[like][1] + np.arange(-1, 2)).clip(-_WIDEST_SHIFT, _WIDEST_SHIFT)
        options = list(options)
        for candidate in options:
            if candidate not in self._found:
                price = _MISDESCRIPTION_COST * bool(candidate.misdescription.value)
                costs = self._costs(candidate, shifts) + price
                self._found[candidate] = float(costs.min()), int(shifts[costs.argmin()])
        return min(options, key=self.cost)

    def _costs(self, candidate: _Candidate, shifts: Integers) -> Floats:
        transfer = _transfer(self._unknowns.frame, candidate, self._axis)
        costs: Floats = (2 * BAND_WIDTH * shifts / _MODULUS_SD) ** 2 / 2
        for each, place in zip(self._spectra, self._places, strict=True):
            slid = transfer[:, each.segment.rows][place[:, None] - self._axis.start - shifts]
            costs += each.steady_cost(slid.transpose(0, 2, 1) * each.gains[: len(place), :, None])
        return costs


def _beside(value: float, grid: tuple[float, ...]) -> tuple[float, ...]:
    return grid[max(grid.index(value) - 1, 0) : grid.index(value) + 2]


def _coarse_model(frame: Frame) -> FrameModel:
    return frame_model(frame, 11 * len(frame.pier_heights_m) + 10)


@lru_cache(maxsize=1024)
def _transfer(frame: Frame, candidate: _Candidate, axis: range) -> Complexes:
    unknowns = Unknowns(frame)
    modes = _coarse_model(frame).modes(unknowns.structure(candidate.vector(unknowns)))
    return modes.transfer(np.exp(BAND_WIDTH * np.array(axis)), _DAMPING).astype(np.complex64)
