from dataclasses import replace

import numpy as np
import pytest

from deck_cases import DeckSite, modes_found
from spanperch_core.location import Location
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_models.modal.identify import identify_modes
from spanperch_models.modal.results import mac
from spoilers import with_every_channel

RATE_HZ = 250.0
POINTS = [Location(x, y) for x in (3.0, 6.0, 9.0) for y in (1.0, 3.0, 5.0)]
ALONG, ACROSS = np.array([at.place for at in POINTS]).T
# A bending and a torsion mode 0.5% apart, which only their shapes tell apart, and two more.
FREQUENCIES_HZ, DAMPING = np.array([8.0, 8.04, 13.0, 27.0]), np.array([0.012, 0.025, 0.02, 0.015])
SHAPES = np.array(
    [
        np.sin(np.pi * ALONG / 12),
        np.sin(np.pi * ALONG / 12) * (ACROSS - 3),
        np.sin(np.pi * ALONG / 12) * ((ACROSS - 3) ** 2 - 8 / 3),
        np.sin(2 * np.pi * ALONG / 12),
    ]
)


def knocked(layouts):
    """Closed-form free decays after five bursts of force in each pass."""
    rng, times_s = np.random.default_rng(1), np.arange(round(50 * RATE_HZ)) / RATE_HZ
    poles = 2 * np.pi * FREQUENCIES_HZ * (-DAMPING + 1j * np.sqrt(1 - DAMPING**2))
    ringing, passes = np.exp(poles[:, None] * times_s[:2500]).imag, []
    for number, layout in enumerate(layouts):
        forces = rng.normal(size=(4, len(times_s))) * (np.abs(times_s % 10 - 3) < 0.3)
        motions = [np.convolve(f, h)[: len(f)] for f, h in zip(forces, ringing, strict=True)]
        values = SHAPES[:, layout].T @ motions + rng.normal(0, 0.3, (len(layout), len(times_s)))
        channels = (
            Channel(str(drone), row, RATE_HZ).moved_to(POINTS[index])
            for drone, (index, row) in enumerate(zip(layout, values, strict=True))
        )
        passes.append(Pass(str(number), tuple(channels)))
    return Recording(tuple(passes))


@pytest.mark.parametrize(
    "layouts",
    [
        pytest.param([[0, 2, 1, 3, 4], [0, 2, 5, 6], [7, 8, 0, 2]], id="fixed references"),
        pytest.param([[0, 1, 2, 3], [2, 3, 4, 5, 6], [5, 6, 7, 8]], id="chained"),
    ],
)
def test_a_close_pair_is_told_apart_and_joined_over_every_pass(layouts):
    analysis = identify_modes(knocked(layouts))
    assert [point.location for point in analysis.points] == POINTS
    assert len(analysis.modes) == 4
    for frequency_hz, damping, shape in zip(FREQUENCIES_HZ, DAMPING, SHAPES, strict=True):
        mode = max(analysis.modes, key=lambda each: mac(each.shape, shape))
        assert mac(mode.shape, shape) > 0.98
        assert mode.frequency_hz == pytest.approx(frequency_hz, rel=0.003)
        assert mode.damping_ratio == pytest.approx(damping, rel=0.15)


def test_a_reference_that_was_measured_a_little_aside_still_joins_the_passes():
    recording = knocked([[0, 2, 1, 3, 4], [0, 2, 5, 6, 7, 8]])
    aside = with_every_channel(recording, lambda c: replace(c, position_m=c.position_m + 0.06))
    modes = identify_modes(aside).modes
    assert len(modes) == 4 and all(np.isfinite(mode.shape).sum() == 9 for mode in modes)


@pytest.mark.parametrize(("family", "truck"), [("tee", False), ("boxes", True)])
def test_a_decks_lowest_modes_are_found_whole_with_none_invented(family, truck):
    recording, truth = DeckSite(family, truck, "test").visit(400.0)
    analysis = identify_modes(recording)
    found, invented = modes_found(analysis, truth)
    assert found >= 5 and not invented
    first = analysis.to_json()["modes"][0]
    assert len(first["shape"]) == len(first["positions_m"]) == len(first["offsets_m"])
    assert set(first["offsets_m"]) == set(recording.bridge.lines_m)
