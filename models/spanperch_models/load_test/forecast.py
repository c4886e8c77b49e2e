"""How well a planned load test would fix the deflections, at each speed."""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from spanperch_core.deck import Deck
from spanperch_core.girder import Girder
from spanperch_core.load_test import Z_90
from spanperch_core.load_test_plan import REST_S
from spanperch_core.plan import Plan
from spanperch_core.recording import Pass
from spanperch_core.structure import GRAVITY_M_S2
from spanperch_core.vehicle import Vehicle
from spanperch_models.load_test.curves import Loading
from spanperch_models.load_test.fit import Posterior, projection
from spanperch_models.load_test.records import RATE_HZ, Record
from spanperch_models.load_test.runs import LEAST_SCORE
from spanperch_sim.sensor import SensorGrade

SERVES = 0.06  # either way, as a share of the largest deflection
_SCORE_MARGIN = 1.5  # for a bridge that is stiffer than drawn


def forecast(
    bridge: Girder | Deck, vehicle: Vehicle, plan: Plan, speed_m_s: float | None = None
) -> float:
    """Half of the 90% interval of the largest deflection, as a share of it, in the worse lane.

    Infinite where a run would not stand out from the drift. `speed_m_s` replaces the plan's.
    """
    perches = tuple(dict.fromkeys(at for layout in plan.layouts for at in layout.values()))
    lanes_m = plan.lanes_m or (None,) * plan.crossings
    loading = Loading(bridge, vehicle, perches, list(dict.fromkeys(lanes_m)))
    values, gram = np.eye(loading.count)[0], np.zeros((loading.count,) * 2)
    density = (SensorGrade.noise_ug_rt_hz * 1e-6 * GRAVITY_M_S2) ** 2 / 2
    runs = Counter(
        (tuple(sorted(map(perches.index, layout.values()))), lane_m, speed_m_s or ordered_m_s)
        for layout, lane_m, ordered_m_s in zip(plan.layouts, lanes_m, plan.speeds_m_s, strict=True)
    )
    for (seen, lane_m, speed), count in runs.items():
        duration_s = replace(vehicle, speed_m_s=speed).crossing_s(bridge.length_m) + 2 * REST_S
        silence = np.zeros((len(seen), round(duration_s * RATE_HZ)))
        source = Pass("", (), lane_offset_m=lane_m)
        record = Record(source, seen, silence, np.full(len(seen), density), speed, REST_S)
        run = projection(loading, record, loading.influence.first_hz, values)
        rows = solve_triangular(run.whitener(1.0), run.design, lower=True)
        if np.linalg.norm(rows[:, 0]) > _SCORE_MARGIN * LEAST_SCORE:
            gram += count * rows.T @ rows
    root = Posterior.of(loading, 1.0, gram, 0 * values).roots[0]
    spreads = []
    for lane_m in loading.lanes_m:
        terms = loading.curves(lane_m, 1).terms.reshape(loading.count, -1)
        peak = terms[:, terms[0].argmax()]
        spreads.append(Z_90 * np.linalg.norm(peak @ root) / peak[0])
    return float(max(spreads)) if gram.any() else np.inf
