"""Each of a load test's figures, beside the last test's."""

import math
from dataclasses import replace

from spanperch_core.load_test import Allowance, Estimate, Lane, LoadTest

_SAME_LANE_M, _SAME_PERCH_M, _SAME_SPEED = 0.3, 0.5, 0.2
_SURE_SDS, _NOTABLE_SHARE, _NOTABLE_LOSS = 3.0, 0.02, 0.1


def with_changes(test: LoadTest, last: LoadTest) -> LoadTest:
    lanes = tuple(_lane_since(lane, last) for lane in test.lanes)
    is_alike = all(each.shares and each.shares[0].change for each in lanes)
    earlier = last.distribution if is_alike and len(lanes) == len(last.lanes) else ()
    distribution = tuple(
        replace(
            now,
            one_lane=now.one_lane.since(then.one_lane),
            two_lanes=_since(now.two_lanes, then.two_lanes),
        )
        for now, then in zip(test.distribution, earlier, strict=False)
    )
    ratios = ("deflection_ratio", "stiffness_ratio", "frequency_hz", "frequency_ratio")
    test = replace(
        test,
        lanes=lanes,
        distribution=distribution or test.distribution,
        allowances=tuple(_allowance_since(each, last) for each in test.allowances),
        previous=last.file or "the last test",
        simulated=test.simulated or last.simulated,
    )
    changed = {name: _since(getattr(test, name), getattr(last, name)) for name in ratios}
    return _with_warnings(replace(test, **changed))  # type: ignore[arg-type]


def _since(now: Estimate | None, then: Estimate | None) -> Estimate | None:
    return now.since(then) if now else None


def _lane_since(lane: Lane, last: LoadTest) -> Lane:
    for then in last.lanes:
        if (
            abs((then.offset_m or 0) - (lane.offset_m or 0)) > _SAME_LANE_M
            or not then.deflections_mm
        ):
            continue
        shares = [*then.shares, *[None] * len(lane.shares)]
        lane = replace(lane, shares=tuple(map(Estimate.since, lane.shares, shares, strict=False)))
        distances_m = [[at.distance_m(other) for other in then.perches] for at in lane.perches]
        if max(map(min, distances_m)) > _SAME_PERCH_M:
            return lane
        same = [each.index(min(each)) for each in distances_m]
        # The drawings scale the last test to today's truck.
        factor = math.fsum(lane.calculated_mm) / math.fsum(then.calculated_mm[k] for k in same)
        pairs = zip(lane.deflections_mm, same, strict=False)
        return replace(
            lane, deflections_mm=tuple(x.since(then.deflections_mm[k], factor) for x, k in pairs)
        )
    return lane


def _allowance_since(now: Allowance, last: LoadTest) -> Allowance:
    for then in last.allowances:
        if abs(then.speed_m_s / now.speed_m_s - 1) < _SAME_SPEED:
            return replace(
                now, mean=now.mean.since(then.mean), greatest=now.greatest.since(then.greatest)
            )
    return now


def _with_warnings(test: LoadTest) -> LoadTest:
    warnings, odd = list(test.warnings), test.odd_girders
    changes = [
        (each.change.value, girder)
        for lane in test.lanes
        for girder, each in enumerate(lane.shares, 1)
        if each.change and abs(each.change.value) > max(_SURE_SDS * each.change.sd, _NOTABLE_SHARE)
    ]
    if changes and not odd:
        change, girder = max(changes, key=lambda each: abs(each[0]))
        odd = (girder,)
        warnings.append(
            f"The share at line {girder} has changed by {change:+.2f} since the last test. Inspect "
            "it and its neighbours, their bearings and their joints to the slab."
        )
    if (ratio := test.stiffness_ratio) and ratio.change:
        loss = -ratio.change.value / (ratio.value - ratio.change.value)
        if loss > _NOTABLE_LOSS and -ratio.change.value > _SURE_SDS * ratio.change.sd:
            warnings.append(
                f"The bridge is {loss:.0%} less stiff than at the last test, which is more than a "
                "season without frost explains. Check both trucks' weights, and inspect it."
            )
    return replace(test, warnings=tuple(warnings), odd_girders=odd)
