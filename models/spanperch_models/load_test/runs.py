"""A recording's runs, fitted together once the spoilt ones are set aside."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spanperch_core.bridge import Bridge
from spanperch_core.deck import Deck
from spanperch_core.errors import InputError
from spanperch_core.finding import PassFault
from spanperch_core.girder import Girder
from spanperch_core.load_test import Estimate
from spanperch_core.recording import Channel, Pass
from spanperch_core.vehicle import Vehicle
from spanperch_models.deck.pass_checks import sensor_faults
from spanperch_models.load_test.curves import Loading
from spanperch_models.load_test.dynamics import first_frequency
from spanperch_models.load_test.fit import Fit, fit_runs
from spanperch_models.load_test.records import Record, Spoilt
from spanperch_models.modal.channels import distinct_points, points_of
from spanperch_models.signals.channel_checks import fault

MAX_RUNS, MAX_PERCHES, MAX_RUN_S = 200, 100, 600.0
LEAST_SCORE = 6.0  # standard deviations: noise alone reaches 4 somewhere in a search
_MOST_SURPRISE, _MOST_MISFIT = 5.0, 1.6
_SURELY_TURNED, _MISFIT_SHARE = 12.0, 0.1  # to believe that a direction was noted wrongly
_TOO_FAINT = (
    "the truck's deflection does not stand out from the sensors' drift. Drive faster, or use a "
    "heavier truck"
)
_WRONG_LANE = (
    "the truck seems to have crossed on the deck's other side. Check its lane, and that left is "
    "as seen from the first abutment"
)
_UNLIKE = "it is unlike the truck's deflection. Keep other traffic off, and the speed steady"


@dataclass(frozen=True, eq=False)
class FittedRuns:
    """`fit` is None if every run is spoilt. `spoilt` has the reasons, by the passes' names."""

    loading: Loading
    fit: Fit | None
    frequency_hz: Estimate | None
    spoilt: dict[str, str]
    faults: list[PassFault]


def tested_bridge(bridge: Bridge | None) -> Girder | Deck:
    if not isinstance(bridge, Girder | Deck):
        what = f"a {bridge.noun}" if bridge else "not described"
        raise InputError(f"a load test needs a deck or a beam, and this bridge is {what}")
    if isinstance(bridge, Girder) and bridge.outside_beam_model:
        raise InputError(
            f"this bridge {bridge.outside_beam_model[0]}; describe it as a deck for a load test"
        )
    return bridge


def fitted_runs(bridge: Girder | Deck, vehicle: Vehicle, passes: Sequence[Pass]) -> FittedRuns:
    _require_usable(bridge, passes)
    faults = [each for one in passes for each in sensor_faults(one)]
    faulty = {(each.pass_name, each.sensor) for each in faults}
    placed = {one: [c for c in one.channels if c.position_m is not None] for one in passes}
    seen = {one: points_of(one, channels) for one, channels in placed.items()}
    points, place = distinct_points(seen.values())
    if not 0 < len(points) <= MAX_PERCHES:
        raise InputError(f"a load test takes 1 to {MAX_PERCHES} perches with known positions")
    for point in points:
        bridge.require_perch(point.location)
    lanes_m = list(dict.fromkeys(one.lane_offset_m for one in passes))
    loading = Loading(bridge, vehicle, tuple(point.location for point in points), lanes_m)
    mirrored = None
    if isinstance(bridge, Deck):
        opposite_m = [bridge.width_m - (lane_m or 0) for lane_m in lanes_m]
        mirrored = Loading(bridge, vehicle, loading.perches, opposite_m)
    records, spoilt = [], {}
    for one in passes:
        pairs = zip(placed[one], seen[one], strict=True)
        sound = {c: place[point] for c, point in pairs if (one.name, c.name) not in faulty}
        try:
            records.append(_timed(loading, mirrored, one, sound))
        except Spoilt as why:
            spoilt[one.name] = str(why)
    while records:
        frequency_hz = first_frequency(loading, records)
        size = np.median([each.size for each in records])
        first_hz = frequency_hz.value if frequency_hz else loading.influence.first_hz / size**0.5
        fit = fit_runs(loading, records, first_hz)
        worst = int(fit.surprises.argmax())
        if fit.surprises[worst] < _MOST_SURPRISE or fit.misfits[worst] < _MOST_MISFIT:
            return FittedRuns(loading, fit, frequency_hz, spoilt, faults)
        spoilt[records.pop(worst).source.name] = _UNLIKE
    return FittedRuns(loading, None, None, spoilt, faults)


def check_run(one_pass: Pass, bridge: Bridge | None, vehicle: Vehicle) -> list[PassFault]:
    """What is wrong with one run, as far as it shows without the others."""
    runs = fitted_runs(tested_bridge(bridge), vehicle, [one_pass])
    return runs.faults or [fault(name, None, "run", why) for name, why in runs.spoilt.items()]


def _timed(
    loading: Loading, mirrored: Loading | None, one: Pass, perches: dict[Channel, int]
) -> Record:
    """`mirrored` has each lane on the deck's other side."""
    if not perches:
        raise Spoilt("it has no sound sensor with a position")
    speed_m_s = one.speed_m_s or loading.vehicle.speed_m_s
    record = untimed = Record.of(one, list(perches), list(perches.values()), speed_m_s)
    (record, score), (turned, other) = (
        replace(record, source=replace(one, direction=way)).timed(
            loading.curves(one.lane_offset_m, way), max(loading.spans_m)
        )
        for way in (one.direction, -one.direction)
    )
    if _is_surely_better(other, score):
        record, score = turned, other
    if mirrored:
        lane_m = mirrored.lanes_m[loading.lanes_m.index(one.lane_offset_m)]
        other = max(
            untimed.timed(mirrored.curves(lane_m, way), max(loading.spans_m))[1] for way in (1, -1)
        )
        if other >= LEAST_SCORE and _is_surely_better(other, score):
            raise Spoilt(_WRONG_LANE)
    if score < LEAST_SCORE:
        raise Spoilt(_TOO_FAINT)
    record.require_alone(loading.curves(one.lane_offset_m, record.source.direction))
    return record


def _is_surely_better(other: float, score: float) -> bool:
    return other**2 - score**2 > _SURELY_TURNED + (_MISFIT_SHARE * score) ** 2


def _require_usable(bridge: Girder | Deck, passes: Sequence[Pass]) -> None:
    if not 0 < len(passes) <= MAX_RUNS:
        raise InputError(
            f"a load test takes 1 to {MAX_RUNS} runs of a test vehicle, not {len(passes)}"
        )
    for one in passes:
        if any(channel.duration_s > MAX_RUN_S for channel in one.channels):
            raise InputError(f"pass {one.name} lasts over {MAX_RUN_S:g} s, so it is not one run")
        if isinstance(bridge, Deck) and not 0 <= (one.lane_offset_m or -1) <= bridge.width_m:
            raise InputError(f"pass {one.name} has no lane_offset_m on the deck")
