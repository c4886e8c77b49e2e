import numpy as np
import pytest

import opensees_beam
from spanperch_core.crack import Crack, compliance_of, decay_length
from spanperch_core.girder import PAPER_GIRDER as GIRDER
from spanperch_models.girder import beam
from spanperch_sim.girder import GirderStructure

DECAY = decay_length(0.09)
EI = GIRDER.rigidity_n_m2
PROPERTIES = np.array(
    [[GIRDER.shear_length_m2 / 100, 0.0675 / 100, EI / 1e12, EI / 6e12, 0.4, 0.1]]
)
SOFTNESS = compliance_of(60.0) * beam.crack_softness(np.array([0.31]), DECAY)


def test_a_plain_beam_has_sines_at_square_frequencies():
    (features,) = beam.beam_modes(0 * PROPERTIES, 0 * SOFTNESS).features
    orders, x = np.arange(1, 8), np.linspace(0, 1, 23)
    assert np.exp(features[0]) == pytest.approx(orders**2 * np.pi / 2, rel=1e-7)
    sines = np.sqrt(2) * np.sin(np.pi * np.outer(x, orders))
    assert beam.polynomials(x) @ features[1:] == pytest.approx(sines, abs=1e-3)


def test_a_cracked_beam_on_real_supports_matches_opensees():
    structure = GirderStructure(
        GIRDER, (Crack(3.1, 60),), 1, 1, 1, (1e9, 6e9), (0.04 * EI, 0.01 * EI)
    )
    ours = np.exp(beam.beam_modes(PROPERTIES, SOFTNESS).features[0, 0])
    expected = opensees_beam.frequencies_hz(structure, 7)
    assert ours * GIRDER.first_frequency_hz * 2 / np.pi == pytest.approx(expected, rel=5e-4)


def test_derivatives_match_finite_differences():
    modes, step = beam.beam_modes(PROPERTIES, SOFTNESS), 1e-5

    def slope(properties, softness):
        return (beam.beam_modes(properties, softness).features - modes.features)[0] / step

    for index, change in enumerate(modes.property_changes()[0]):
        nudged = PROPERTIES * np.exp(step * np.eye(6)[index])
        assert change == pytest.approx(slope(nudged, SOFTNESS), abs=1e-5)
    sliding = compliance_of(60.0) * beam.crack_softness_slope(np.array([0.31]), DECAY)
    moved = compliance_of(60.0) * beam.crack_softness(np.array([0.31 + step]), DECAY)
    change = modes.softening_changes(sliding[None])[0, 0]
    assert change == pytest.approx(slope(PROPERTIES, moved), abs=5e-3)
