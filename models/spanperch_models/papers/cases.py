"""The girder paper's 82 cases and its field case, as raw TLA."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.crack import Crack
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.girder_evidence import NetworkEstimate
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_core.recording import SAMPLE_RATE_HZ, Recording
from spanperch_core.tla import tla
from spanperch_core.vertical import measured_acceleration
from spanperch_sim.conditions import IDEAL, Conditions
from spanperch_sim.inspection import simulate_inspection
from spanperch_sim.sensor import SensorGrade

# The paper's labels run from 0, so the intact beam stands at 0 m.
CASES = (
    Crack(0.0, 0.0),
    *(Crack(float(x_m), float(pct)) for x_m in range(1, 10) for pct in range(10, 100, 10)),
)
FIELD_CASE = Crack(5.0, 15.0)
NOISY = replace(IDEAL, sensor=SensorGrade())
# One split for every run, as in the paper: 57, 13 and 12 cases.
TRAINING, VALIDATION, TEST = (
    tuple(CASES[index] for index in part)
    for part in np.split(np.random.default_rng(0).permutation(len(CASES)), (57, 70))
)


def truths(target: str, cracks: Iterable[Crack | NetworkEstimate]) -> tuple[float, ...]:
    return tuple(each.location_m if target == "location" else each.severity_pct for each in cracks)


def simulate_case(case: Crack, spacing_m: float, conditions: Conditions) -> Recording:
    """One crossing with a sensor at every point: in the paper, all crossings are alike."""
    points_m = plan_leapfrog(PAPER_GIRDER.span_m, spacing_m).points_m
    return simulate_inspection(
        cracks=[case] if case.severity_pct else [],
        configurations=[dict(enumerate(points_m, 1))],
        conditions=conditions,
        seed=round(100 * case.location_m + case.severity_pct),
    )


def raw_tla(case: Crack, spacing_m: float, samples: int, conditions: Conditions = IDEAL) -> Floats:
    """[point, sample], from the vehicle's entry."""
    lead_in_s = 1 / SAMPLE_RATE_HZ
    recording = simulate_case(case, spacing_m, replace(conditions, lead_in_s=(lead_in_s,) * 2))
    return np.array(
        [
            tla(measured_acceleration(channel, 0, samples + 2), channel.rate_hz)
            for channel in recording.passes[0].channels
        ]
    )
