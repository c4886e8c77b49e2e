"""A load test's figures, each with an interval from the fit's draws."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.blas import one_blas_thread
from spanperch_core.deck import Deck
from spanperch_core.errors import InputError
from spanperch_core.load_test import Allowance, Distribution, Estimate, Lane, LoadTest, Run
from spanperch_core.recording import Recording
from spanperch_models.load_test import aashto
from spanperch_models.load_test.changes import with_changes
from spanperch_models.load_test.curves import Loading
from spanperch_models.load_test.dynamics import traces_of
from spanperch_models.load_test.fit import Fit
from spanperch_models.load_test.runs import FittedRuns, fitted_runs, tested_bridge

WIDEST_INTERVAL = 0.15  # either way, as a share of the lane's largest deflection
_SIDE_BY_SIDE_M = 1.2  # between two trucks' wheels
_SURE = 0.9


def load_test(recording: Recording, previous: Recording | None = None) -> LoadTest:
    """`previous` is an earlier test of the same bridge. Both are held against today's drawings."""
    with one_blas_thread():
        test = _analysed(recording)
        if previous is None:
            return test
        return with_changes(test, _analysed(replace(previous, bridge=recording.bridge)))


def _analysed(recording: Recording) -> LoadTest:
    passes = [one for one in recording.passes if one.excitation in ("vehicle", None)]
    try:
        bridge = tested_bridge(recording.bridge)
        if (vehicle := recording.vehicle) is None:
            raise InputError("a load test needs its truck's axles, and this has no test vehicle")
        runs = fitted_runs(bridge, vehicle, passes)
    except InputError as error:
        raise InputError(f"{recording.label}: {error}") from error
    blank = LoadTest(
        recording.path.name if recording.path else "",
        tuple(_unmeasured(runs.loading, lane_m) for lane_m in runs.loading.lanes_m),
        tuple(Run(p.name, p.lane_offset_m, set_aside=runs.spoilt.get(p.name, "")) for p in passes),
        notes=tuple(f"Left out of pass {each.pass_name}: {each.cause}" for each in runs.faults),
        truck_kg=sum(vehicle.axle_masses_kg),
        recorded_at=recording.recorded_at,
        simulated=recording.simulated,
    )
    return _measured(blank, runs, runs.fit) if runs.fit else blank


def _unmeasured(loading: Loading, lane_m: float | None) -> Lane:
    drawn_mm = 1e3 * loading.curves(lane_m, 1).terms[0].max(axis=1)
    refusal = "No run in this lane could be used."
    return Lane(lane_m, loading.perches, tuple(drawn_mm.tolist()), refusal=refusal)


def _measured(blank: LoadTest, runs: FittedRuns, fit: Fit) -> LoadTest:
    loading = runs.loading
    draws = fit.posterior.draws(max(float(fit.misfits.mean()), 1) ** 0.5)
    draws = np.vstack([fit.posterior.mean, draws])  # the first is the estimate
    lanes, shares, totals = [], {}, []
    for lane in blank.lanes:
        ours = [each for each in fit.records if each.source.lane_offset_m == lane.offset_m]
        if not ours:
            lanes.append(lane)
            continue
        seen = sorted({perch for each in ours for perch in each.perches})
        terms = loading.curves(lane.offset_m, ours[0].source.direction).terms[:, seen]
        peaks_mm = 1e3 * np.array([(draws @ each).max(axis=1) for each in terms.swapaxes(0, 1)]).T
        drawn_mm = 1e3 * terms[0].max(axis=1)
        lane = Lane(
            lane.offset_m, tuple(loading.perches[k] for k in seen), tuple(drawn_mm.tolist())
        )
        deflections = tuple(map(_estimate, peaks_mm.T))
        largest = max(deflections, key=lambda each: each.value)
        if (spread := (largest.high - largest.low) / 2 / largest.value) > WIDEST_INTERVAL:
            words = (
                f"These runs fix its deflection only to ±{spread:.0%}. Make more, or faster ones."
            )
            lanes.append(replace(lane, refusal=words))
            continue
        totals.append((peaks_mm.sum(axis=1), drawn_mm.sum()))
        if isinstance(loading.bridge, Deck) and (across := _cross_section(loading.bridge, lane)):
            shares[lane.offset_m or 0] = (
                peaks_mm[:, across] / peaks_mm[:, across].sum(axis=1)[:, None]
            )
            lane = replace(lane, shares=tuple(map(_estimate, shares[lane.offset_m or 0].T)))
        lanes.append(replace(lane, deflections_mm=deflections))
    test = replace(blank, lanes=tuple(lanes), frequency_hz=runs.frequency_hz)
    if runs.frequency_hz:
        drawn_hz = loading.influence.first_hz
        ratio = Estimate.normal(runs.frequency_hz.value / drawn_hz, runs.frequency_hz.sd / drawn_hz)
        test = replace(test, frequency_ratio=ratio)
    if not totals:
        return test
    ratios = np.sum([measured for measured, _ in totals], axis=0) / sum(
        drawn for _, drawn in totals
    )
    test = replace(test, deflection_ratio=_estimate(ratios), stiffness_ratio=_estimate(1 / ratios))
    test = _with_dynamics(test, loading, fit, float(np.std(ratios) / np.mean(ratios)))
    if isinstance(loading.bridge, Deck):
        test = _with_distribution(test, loading, loading.bridge, shares)
        test = _with_odd_girders(test, loading.bridge, fit)
    return test


def _estimate(draws: Floats) -> Estimate:
    low, high = np.quantile(draws[1:], [0.05, 0.95])
    return Estimate(float(draws[0]), float(min(low, draws[0])), float(max(high, draws[0])))


def _cross_section(deck: Deck, lane: Lane) -> list[int]:
    """A perch on each girder, at about the station that deflects most. Empty if one is missing."""
    along_m = np.array([at.along_m for at in lane.perches], float)
    apart_m = np.abs(along_m - along_m[np.argmax(lane.calculated_mm)])
    nearest = {
        deck.line_of(lane.perches[k].across_m or 0): k
        for k in np.argsort(-apart_m).tolist()
        if apart_m[k] < min(deck.spans_m) / 10
    }
    return [nearest[line] for line in sorted(nearest)] * (len(nearest) == len(deck.lines_m))


def _with_dynamics(test: LoadTest, loading: Loading, fit: Fit, size_sd: float) -> LoadTest:
    runs = {run.pass_name: run for run in test.runs}
    measured = {lane.offset_m for lane in test.lanes if lane.deflections_mm}
    by_speed: dict[float, list[tuple[float, Estimate]]] = {}
    for record in (each for each in fit.records if each.source.lane_offset_m in measured):
        one, speed_m_s = record.source, round(record.speed_m_s, 2)
        curves = loading.curves(one.lane_offset_m, one.direction)
        traces, allowance = traces_of(loading, record, curves, fit.posterior.mean, size_sd)
        runs[one.name] = Run(one.name, one.lane_offset_m, speed_m_s, allowance, traces=traces)
        by_speed.setdefault(one.speed_m_s or 0, []).append((speed_m_s, allowance))
    allowances = []
    for _, some in sorted(by_speed.items()):
        speeds_m_s, each = zip(*some, strict=True)
        values = np.array([allowance.value for allowance in each])
        # The static peak's error is common to them, so it does not average away.
        sd = np.hypot(values.std() / len(values) ** 0.5, np.mean([x.sd for x in each]))
        mean, greatest = Estimate.normal(values.mean(), sd), each[int(values.argmax())]
        allowances.append(
            Allowance(round(float(np.mean(speeds_m_s)), 2), len(each), mean, greatest)
        )
    return replace(test, runs=tuple(runs.values()), allowances=tuple(allowances))


def _with_distribution(
    test: LoadTest, loading: Loading, deck: Deck, shares: dict[float, Floats]
) -> LoadTest:
    if not shares:
        note = f"Shares need a sound sensor on every {deck.line_word}, at one station."
        return replace(test, notes=(*test.notes, note))
    lane = next(each for each in test.lanes if each.shares)
    station_m = lane.perches[int(np.argmax(lane.calculated_mm))].along_m or 0
    span_m = deck.spans_m[deck.span_of(station_m) - 1]
    why_not = aashto.why_not(deck, span_m)
    apart_m = loading.vehicle.track_m + _SIDE_BY_SIDE_M
    pairs = [shares[a] + shares[b] for a, b in combinations(shares, 2) if abs(a - b) >= apart_m]

    def worst(cases: Sequence[Floats], line: int) -> Estimate:
        return _estimate(np.max([each[:, line] for each in cases], axis=0))

    def rows() -> Iterator[Distribution]:
        for line in range(len(deck.lines_m)):
            code = (None, None) if why_not else aashto.factors(deck, span_m, line + 1)
            both = worst(pairs, line) if pairs else None
            yield Distribution(line + 1, worst([*shares.values()], line), both, *code)

    notes = [f"AASHTO's formulas for a slab on girders do not apply: {why_not}."] * bool(why_not)
    return replace(test, distribution=tuple(rows()), notes=(*test.notes, *notes))


def _with_odd_girders(test: LoadTest, deck: Deck, fit: Fit) -> LoadTest:
    posterior, odd, warnings = fit.posterior, [], []
    for line in range(1, len(deck.lines_m) + 1):
        chance = posterior.chances @ [each.girder == line for each in posterior.hypotheses]
        if chance > _SURE:
            odd.append(line)
            warnings.append(
                f"{deck.line_word.capitalize()} {line} does not move with its neighbours as the "
                "drawings say, so it may have stopped taking its share. Inspect it, its bearings "
                "and its joints to the slab. Its share here assumes the stiffness of the rest."
            )
    return replace(test, odd_girders=tuple(odd), warnings=tuple(warnings))
