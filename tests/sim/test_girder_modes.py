from dataclasses import replace

import numpy as np
import pytest

import opensees_beam
from spanperch_core.crack import Crack
from spanperch_core.errors import InputError
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_sim.girder import GirderStructure, girder_modes

PLAIN = GirderStructure(PAPER_GIRDER)
ORDERS = np.arange(1, 6)
I_SECTION = Girder(24.0, 1.6, 0.62, 0.21, 36e9, 2500.0)


def test_plain_beam_has_the_textbook_modes():
    modes = girder_modes(PLAIN, 5)
    assert modes.frequencies_hz == pytest.approx(14.0006 * ORDERS**2, rel=1e-5)
    x = np.linspace(0, 10, 37)
    exact = np.sin(np.outer(x, ORDERS) * np.pi / 10) * np.sqrt(2 / (PAPER_GIRDER.mass_kg_m * 10))
    assert modes.at(x) == pytest.approx(exact, abs=1e-6)


def test_frequencies_converge_at_fourth_order():
    exact = 25 * PAPER_GIRDER.first_frequency_hz
    coarse, fine = (girder_modes(PLAIN, 5, n).frequencies_hz[-1] - exact for n in (20, 40))
    assert np.log2(coarse / fine) == pytest.approx(4, abs=0.1)


def test_shear_and_rotary_inertia_match_timoshenko():
    modes = girder_modes(replace(PLAIN, shear=1, rotary=1), 5)
    assert modes.frequencies_hz == pytest.approx([13.82, 53.36, 113.9, 190.0, 277.0], rel=1e-3)


@pytest.mark.parametrize(
    ("crack", "shifts_pct"),
    [
        (Crack(5, 15), [-0.613, -0.015, -0.580, -0.051, -0.533]),
        (Crack(3, 30), [-0.974, -1.288, -0.199, -0.544, -1.245]),
    ],
)
def test_crack_shifts(crack, shifts_pct):
    cracked = girder_modes(replace(PLAIN, cracks=(crack,)), 5).frequencies_hz
    ratios = cracked / girder_modes(PLAIN, 5).frequencies_hz
    assert 100 * (ratios - 1) == pytest.approx(shifts_pct, abs=0.002)


@pytest.mark.parametrize(
    "structure",
    [
        replace(PLAIN, cracks=(Crack(5, 90),)),
        replace(PLAIN, cracks=(Crack(1.37, 55), Crack(6.2, 30))),
        GirderStructure(PAPER_GIRDER, (Crack(7.1, 60),), 0.9, 1, 1, (1e9, 6e9), (2e7, 5e6), 0.1),
        GirderStructure(I_SECTION, (Crack(9, 40),), 1, 2, 1, (3e9, 3e9), (0, 1e8)),
    ],
)
def test_frequencies_match_opensees(structure):
    ours = girder_modes(structure, 5).frequencies_hz
    assert ours == pytest.approx(opensees_beam.frequencies_hz(structure, 5), rel=1e-3)


def test_a_crack_off_the_span_is_refused():
    with pytest.raises(InputError, match="off the 10 m span"):
        replace(PLAIN, cracks=(Crack(12, 20),))
