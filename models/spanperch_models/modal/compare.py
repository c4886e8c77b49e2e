"""Whether a visit's modes have changed from those before it, on any bridge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

import numpy as np

from spanperch_core.change import ModalChange
from spanperch_core.finding import Finding
from spanperch_core.recording import Recording
from spanperch_models.baseline import require_like_origin
from spanperch_models.expectation import MOST_MODES, Expectation, Reading
from spanperch_models.modal.identify import identify_modes
from spanperch_models.modal.pairing import Pair, paired_modes
from spanperch_models.modal.results import ModalAnalysis, Mode
from spanperch_models.season import Season

BAND_SDS = 2.0
_BLUR = 30000.0  # percent, times the damping ratio cubed: a broad peak is seldom one mode
_CLEAR_MODES, _CROWDED_DOUBT = 4, 0.05  # higher modes crowd, and come and go with the excitation
_LEAST_DOUBT, _AMBIGUOUS_DOUBT = 1e-4, 0.5
_DOUBT_POWER = 3.5  # a mode that is barely sure is as doubtful as an ambiguous pair
_STRONG_CONFIDENCE, _STRONG_DAMPING = 0.75, 0.025
_LEAST_SHARE_FOUND, _WEAK_WEIGHT = 0.3, 0.2
_SD_A_DAMPING_CHANGE = 30.0  # percent: a peak whose width changed was not fitted alike
_STILL_THERE, _LOWEST_SUCCESSOR = 0.03, 0.5  # shares of a lost mode's frequency
_LONGEST_RUN, _GREATEST_SCATTER_SDS = 2, 6.0  # of a change that is learnt once it has gone
_ADVICE = (
    "Inspect the supports, the bearings and the spans, and visit again to confirm it. After a "
    "repair or new surfacing, mark this visit as the first since the repair."
)


@dataclass(frozen=True, eq=False)
class ModalRecord:
    """What a history needs of one visit. One that `restarts` it is a new reference.

    `damaged_since` names the visit since which a fit has found new damage.
    """

    name: str
    recorded_at: datetime | None
    temperature_c: float | None
    analysis: ModalAnalysis
    simulated: bool = False
    scatter: float = 1.0
    restarts: bool = False
    damaged_since: str | None = None

    @classmethod
    def of(cls, recording: Recording) -> Self:
        name = recording.path.name if recording.path else recording.label
        facts = recording.recorded_at, recording.temperature_c, modes_of(recording)
        return cls(name, *facts, recording.simulated, own_scatter(recording))


def modes_of(
    recording: Recording, progress: Callable[[float], None] = lambda share: None
) -> ModalAnalysis:
    """`identify_modes`, once for each recording: one baseline serves many visits."""
    return recording.derive("modes", lambda: identify_modes(recording, progress=progress))


def modes_only(blank: Finding, recording: Recording, objection: str) -> Finding:
    frequencies_hz = tuple(round(mode.frequency_hz, 4) for mode in modes_of(recording).modes)
    return replace(blank, reasons=(objection,), frequencies_hz=frequencies_hz)


def judge(
    recording: Recording, baseline: Recording, since: Sequence[ModalRecord] = ()
) -> tuple[ModalChange, Season]:
    """On the baseline and every visit since, with the season that they lead one to expect."""
    require_like_origin(recording, baseline)
    first, season = modes_of(baseline), Season.between(baseline, recording)
    tracker = Tracker(first, first, baseline.temperature_c, own_scatter(baseline))
    for visit in since:
        tracker.judged(visit.analysis, visit.temperature_c)
    if since and first.modes:
        season = replace(season, learnt=tracker.expectation)
    return tracker.judged(modes_of(recording), recording.temperature_c), season


def own_scatter(recording: Recording) -> float:
    return recording.bridge.own_scatter if recording.bridge else 1.0


class Tracker:
    """Follows the lowest modes of `reference` from the `first` visit on, learning as it goes."""

    def __init__(
        self,
        reference: ModalAnalysis,
        first: ModalAnalysis,
        temperature_c: float | None,
        scatter: float = 1.0,
    ) -> None:
        self._reference, self._tracks = reference, reference.modes[:MOST_MODES]
        reading = self._reading(paired_modes(first, reference), temperature_c)
        self.expectation = Expectation.from_first(reading, scatter)
        self._unconfirmed: list[Reading] = []

    def judged(self, visit: ModalAnalysis, temperature_c: float | None) -> ModalChange:
        if not self._tracks:
            return ModalChange((), summary="No comparison is possible: the baseline has no mode.")
        pairs = paired_modes(visit, self._reference)
        reading = self._reading(pairs, temperature_c)
        surprise = self.expectation.surprise(reading)
        reach = BAND_SDS * surprise.sds
        bands = 100 * np.expm1((surprise.expected + np.array([-reach, reach])).T / 100)
        changes = {pair.old: pair.change for pair in pairs}
        for old, flagged, (low, high) in zip(self._tracks, surprise.flagged, bands, strict=True):
            if old in changes:
                band = float(low), float(high)
                changes[old] = replace(changes[old], flagged=bool(flagged), expected_pct=band)
        new = [mode for mode in visit.modes if mode not in {pair.new for pair in pairs}]
        change = ModalChange(
            tuple(changes.values()),
            tuple(mode.frequency_hz for mode in self._reference.modes if mode not in changes),
            tuple(mode.frequency_hz for mode in new),
            lost_hz=tuple(mode.frequency_hz for mode in self._lost(pairs, visit, new)),
        )
        self._learn(reading, change)
        summary = _summary(change) if visit.modes else "This visit shows no mode. Record again."
        return replace(change, summary=summary, notes=_cautions(change, temperature_c))

    def _learn(self, reading: Reading, change: ModalChange) -> None:
        """Damage does not heal. So a change that has gone again was scatter, and is learnt."""
        if change.status != "unchanged":
            self._unconfirmed.append(reading)
            return
        # A longer run, or a great shift, was something else, and must not blunt the test.
        for each in self._unconfirmed[-_LONGEST_RUN:]:
            surprise = self.expectation.surprise(each)
            if not (
                abs(each.shifts - surprise.expected) > _GREATEST_SCATTER_SDS * surprise.sds
            ).any():
                self.expectation = self.expectation.after(each)
        self.expectation, self._unconfirmed = self.expectation.after(reading), []

    def _reading(self, pairs: Sequence[Pair], temperature_c: float | None) -> Reading:
        values = np.full((3, len(self._tracks)), np.nan)
        for pair in (each for each in pairs if each.old in self._tracks):
            old, new = pair.old, pair.new
            rank, dampings = self._tracks.index(old), (old.damping_ratio, new.damping_ratio)
            sds = [100 * mode.frequency_sd_hz / mode.frequency_hz for mode in (old, new)]
            sds += [_SD_A_DAMPING_CHANGE * np.ptp(dampings)]
            sds += [min(_BLUR * max(dampings) ** 3, 100 * max(dampings))]
            doubt = (2 - 2 * min(old.confidence, new.confidence)) ** _DOUBT_POWER / 2 + _LEAST_DOUBT
            doubt += _CROWDED_DOUBT * (rank >= _CLEAR_MODES and not old.name)
            values[:, rank] = (
                100 * np.log(new.frequency_hz / old.frequency_hz),
                np.linalg.norm(sds) / np.sqrt(2),
                _AMBIGUOUS_DOUBT if pair.change.ambiguous else doubt,
            )
        return Reading(values[0], values[1], values[2], temperature_c)

    def _lost(self, pairs: list[Pair], visit: ModalAnalysis, new: list[Mode]) -> list[Mode]:
        """One mode can hide in a record. Most cannot, and nor does a strong new one appear."""
        found = {pair.old for pair in pairs if not pair.change.ambiguous}
        tracks = [mode for mode in self._tracks if not mode.name]  # a table's blank is no loss
        lost = [mode for mode in tracks if mode not in found]
        weights = {
            mode: (_WEAK_WEIGHT + _is_strong(mode)) / (2 + rank) for rank, mode in enumerate(tracks)
        }
        if sum(map(weights.__getitem__, lost)) > (1 - _LEAST_SHARE_FOUND) * sum(weights.values()):
            return lost
        unsure = new + [pair.new for pair in pairs if pair.change.ambiguous]
        return [
            old
            for old in filter(_is_strong, lost)
            if old in tracks[:_CLEAR_MODES]
            and not any(
                abs(m.frequency_hz / old.frequency_hz - 1) < _STILL_THERE for m in visit.modes
            )
            and any(
                _LOWEST_SUCCESSOR < m.frequency_hz / old.frequency_hz < 1
                for m in filter(_is_strong, unsure)
            )
        ]


def _is_strong(mode: Mode) -> bool:
    return mode.confidence > _STRONG_CONFIDENCE and mode.damping_ratio < _STRONG_DAMPING


def _listed(frequencies_hz: Sequence[float]) -> str:
    return f"{', '.join(f'{each:.4g}' for each in frequencies_hz)} Hz"


def _summary(change: ModalChange) -> str:
    modes, sentences = change.modes, []
    if moved := [mode for mode in modes if mode.flagged]:
        shifts = ", ".join(f"{m.baseline_hz:.4g} Hz by {m.shift_pct:+.1f}%" for m in moved)
        sentences.append(
            f"{len(moved)} of {len(modes)} matched modes moved more than a season explains: "
            f"{shifts}."
        )
    if change.lost_hz:
        sentences.append(f"The baseline's modes at {_listed(change.lost_hz)} are no longer there.")
    if sentences:
        return " ".join(sentences)
    unsure = ", but not all pairs are sure" * any(mode.ambiguous for mode in modes)
    return f"The {len(modes)} matched modes are within what a season explains{unsure}."


def _cautions(change: ModalChange, temperature_c: float | None) -> tuple[str, ...]:
    notes = []
    if unsure := [mode.baseline_hz for mode in change.modes if mode.ambiguous]:
        notes.append(
            f"The modes at {_listed(unsure)} either moved or were paired with a neighbour; "
            "more sensors at the same positions would tell."
        )
    if change.flagged:
        notes.append(_ADVICE)
    if temperature_c is None and any(m.flagged and m.shift_pct > 0 for m in change.modes):
        notes.append("No temperature was noted, so it was taken to be above frost.")
    return tuple(notes)
