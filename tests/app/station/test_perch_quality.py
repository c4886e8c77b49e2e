from types import SimpleNamespace

import numpy as np
import pytest

from spanperch.station.stream import Stream
from spanperch_core.structure import GRAVITY_M_S2

ONE_G = 8192


@pytest.mark.parametrize(
    ("resting", "shaking", "quality"),
    [
        ((0.6, 0, 0.8), 0.01, "good"),
        ((0, 0, 1), 0, "dead"),
        ((0, 0, 0.5), 0.01, "not at rest"),
        ((0, 0, 1), 0.3, "not at rest"),
        ((0, 0, 4), 0.01, "clipping"),
    ],
)
def test_a_perch_is_judged_from_its_last_second(resting, shaking, quality):
    counts = ONE_G * np.random.default_rng(0).normal(resting, shaking, (125, 40, 3))
    stream = SimpleNamespace(
        next_block=125,
        perch_block=0,
        previewing=False,
        counts=lambda first, stop: counts[first:stop],
        status=SimpleNamespace(scale_m_s2=GRAVITY_M_S2 / ONE_G),
    )
    assert Stream._judge_perch(stream) == quality
