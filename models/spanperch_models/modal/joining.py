"""Merge the poles of several segments into modes, and their shapes through shared points."""

import math
from dataclasses import dataclass, replace

import numpy as np

from spanperch_core.arrays import Complexes, Floats
from spanperch_models.modal.evidence import MIN_EVIDENCE
from spanperch_models.modal.results import Mode, Point, Pole, mac

_SAME_MODE_SHIFT = 0.015
_SPLINTER_SHIFT = 0.15
_JOLT_BIAS_WIDTHS = 0.4
_MIN_MAC = 0.6
_MIN_SHARE_OF_PASSES = 1 / 3
_MAX_LINK_ERROR = 0.4
_SHARE_OF_USUAL, _AMPLE_EVIDENCE = 0.1, 60.0


@dataclass(frozen=True, eq=False)
class Detection:
    """A pole, and where it was seen. `places` index the recording's points."""

    pole: Pole
    segment: int
    pass_name: str
    places: tuple[int, ...]
    driven: bool = False

    @property
    def bias_hz(self) -> float:
        """How far a crossing's few jolts move a peak. Every pass has much the same jolts."""
        return _JOLT_BIAS_WIDTHS * self.pole.half_width_hz * self.driven


def group_detections(detections: list[Detection]) -> list[list[Detection]]:
    """The most significant detection left gathers its nearest match from every other segment."""
    left = sorted(detections, key=lambda detection: -detection.pole.evidence)
    groups = []
    while left:
        seed = left[0]
        nearest = {seed.segment: seed}
        alike = [other for other in left if _distance(seed, other) < 1]
        for other in sorted(alike, key=lambda other: _distance(seed, other)):
            nearest.setdefault(other.segment, other)
        groups.append(list(nearest.values()))
        left = [other for other in left if other not in groups[-1]]
    return groups


def significant(groups: list[list[Detection]], pass_count: int) -> list[list[Detection]]:
    """Those with enough evidence, from enough passes, that are not a stronger one seen askew."""
    kept: list[list[Detection]] = []
    for group in sorted(groups, key=_evidence, reverse=True):
        share = len({detection.pass_name for detection in group}) / pass_count
        doubtful = all(s.driven for s in group) or any(_is_split_peak(group, each) for each in kept)
        strong = _evidence(group) >= MIN_EVIDENCE + np.log(pass_count)
        if strong and share >= _MIN_SHARE_OF_PASSES and (share > 0.5 or not doubtful):
            kept.append(group)
    return kept


def confidences(groups: list[list[Detection]]) -> list[float]:
    """In a long record, any ripple in the excitation is significant. So a mode must also stand
    comparison with the record's others."""
    evidences = [_evidence(group) for group in groups]
    usual = float(np.quantile(evidences, 0.75)) if groups else 0.0
    enough = np.clip(_SHARE_OF_USUAL * usual, MIN_EVIDENCE, _AMPLE_EVIDENCE)
    return [float(each / (each + enough)) for each in evidences]


def merge(group: list[Detection], points: tuple[Point, ...]) -> Mode:
    # An error that the passes share does not shrink with their number.
    root = np.sqrt(sum(detection.driven for detection in group))
    poles = [
        replace(
            s.pole,
            frequency_sd_hz=np.hypot(s.pole.frequency_sd_hz, root * s.bias_hz),
            damping_sd=np.hypot(s.pole.damping_sd, root * s.bias_hz / s.pole.frequency_hz),
        )
        for s in group
    ]
    frequency = _pooled([(pole.frequency_hz, pole.frequency_sd_hz) for pole in poles])
    damping = _pooled([(max(pole.damping_ratio, 0), pole.damping_sd) for pole in poles])
    shape, shape_sd = _joined_shape(group, len(points))
    names = tuple(sorted({detection.pass_name for detection in group}))
    return Mode(*frequency, *damping, shape, shape_sd, names)


def _evidence(group: list[Detection]) -> float:
    return sum(detection.pole.evidence for detection in group)


def _is_split_peak(group: list[Detection], stronger: list[Detection]) -> bool:
    """A few jolts give a ragged peak, so some passes show a mode displaced or split in two."""
    likenesses = [
        mac(one.pole.shape, other.pole.shape)
        for one in group
        for other in stronger
        if one.places == other.places
    ]
    shift = abs(group[0].pole.frequency_hz / stronger[0].pole.frequency_hz - 1)
    alike = not likenesses or max(likenesses) > _MIN_MAC
    return len(group[0].places) > 1 and shift < _SPLINTER_SHIFT and alike


def _distance(first: Detection, second: Detection) -> float:
    """Under 1 for what may be the same mode."""
    one, other = first.pole, second.pole
    reach_hz = max(
        _SAME_MODE_SHIFT * one.frequency_hz,
        (one.half_width_hz + other.half_width_hz) / 2,
        3 * math.hypot(one.frequency_sd_hz, other.frequency_sd_hz, first.bias_hz, second.bias_hz),
    )
    distance = abs(one.frequency_hz - other.frequency_hz) / min(reach_hz, 0.06 * one.frequency_hz)
    if distance < 1 and first.places == second.places and mac(one.shape, other.shape) < _MIN_MAC:
        return np.inf
    return distance


def _pooled(estimates: list[tuple[float, float]]) -> tuple[float, float]:
    """DerSimonian and Laird's mean: passes that disagree beyond their errors widen the result."""
    values, sds = np.array(estimates).T
    variances = sds**2 + (1e-6 * values) ** 2 + 1e-30
    if len(values) > 1:
        weights = 1 / variances
        misfit = weights @ (values - np.average(values, weights=weights)) ** 2
        spread = weights.sum() - (weights**2).sum() / weights.sum()
        variances = variances + max(0.0, (misfit - len(values) + 1) / max(spread, 1e-30))
    return float(np.average(values, weights=1 / variances)), float((1 / variances).sum() ** -0.5)


def _real(shape: Complexes, sd: Floats) -> tuple[Floats, Floats]:
    """Turned to lie along the real axis, and scaled to peak at 1."""
    turned = shape * np.exp(-0.5j * np.angle((shape**2).sum()))
    size = np.abs(turned.real).max()
    return turned.real / size, np.maximum(sd / size, 1e-4)


def _joined_shape(group: list[Detection], count: int) -> tuple[Floats, Floats]:
    """The largest set of points that shared sensors tie together."""
    pieces: list[tuple[Floats, Floats]] = []
    for detection in group:
        shape: Floats = np.zeros(count)
        variance: Floats = np.full(count, np.inf)
        values, sd = _real(detection.pole.shape, detection.pole.shape_sd)
        shape[list(detection.places)], variance[list(detection.places)] = values, sd**2
        pieces.append((shape, variance))
    wholes = []
    while pieces:
        whole = pieces.pop(0)
        while pieces:
            links = [_link(whole, piece) for piece in pieces]
            best = min(range(len(links)), key=lambda index: links[index][1])
            if links[best][1] > _MAX_LINK_ERROR:
                break
            whole = _attached(whole, pieces.pop(best), *links[best])
        wholes.append(whole)
    shape, variance = max(wholes, key=lambda whole: np.isfinite(whole[1]).sum())
    peak = shape[np.abs(shape).argmax()]
    known = np.where(np.isfinite(variance), 1 / peak, np.nan)
    return shape * known, np.sqrt(variance) * np.abs(known)


def _link(whole: tuple[Floats, Floats], piece: tuple[Floats, Floats]) -> tuple[float, float]:
    """The factor that fits the piece to the whole where they overlap, and its relative error."""
    shared = np.isfinite(whole[1] + piece[1])
    ours, theirs = whole[0][shared], piece[0][shared]
    if not ours @ theirs:
        return 1.0, np.inf
    variance = ours**2 @ whole[1][shared] / (ours @ ours) ** 2
    variance += theirs**2 @ piece[1][shared] / (theirs @ theirs) ** 2
    return float(ours @ theirs / (theirs @ theirs)), float(np.sqrt(variance))


def _attached(
    whole: tuple[Floats, Floats], piece: tuple[Floats, Floats], factor: float, error: float
) -> tuple[Floats, Floats]:
    scaled = piece[0] * factor
    variance = piece[1] * factor**2 + (error * scaled) ** 2
    weight = 1 / whole[1] + 1 / variance
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.nan_to_num((whole[0] / whole[1] + scaled / variance) / weight), 1 / weight
