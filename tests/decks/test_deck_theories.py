"""The simulator's deck and the fit's, each against OpenSeesPy's shells and a closed form."""

from dataclasses import replace

import numpy as np
import pytest

from opensees_shell_deck import shell_modes
from spanperch_core.deck import Deck
from spanperch_core.example_decks import DECKS
from spanperch_models.deck.gram import Gram
from spanperch_models.deck.model import DeckModel
from spanperch_sim.deck import DeckStructure, SoftBearing, Zone
from spanperch_sim.deck_modes import deck_modes

AS_THE_FIT_STARTS = {"barrier_rigidity_n_m2": 2.5e8, "bearing_n_m": 2e9}


def fitted_hz(model, values=None, sizes=None):
    values = np.zeros(len(model.unknowns)) if values is None else values
    sizes = np.zeros(model.ritz.patch_count) if sizes is None else sizes
    solution = model.solve(values, sizes, model.deflections(np.ones((1, 2))))
    return np.sqrt(solution.eigenvalues[:8]) / (2 * np.pi)


@pytest.mark.parametrize("family", DECKS)
def test_eight_frequencies_are_within_three_percent_of_shells_with_eccentric_beams(family):
    structure = DeckStructure(DECKS[family], **AS_THE_FIT_STARTS)
    theirs_hz = shell_modes(structure).frequencies_hz
    assert deck_modes(structure, 8).frequencies_hz == pytest.approx(theirs_hz, rel=0.03)
    assert fitted_hz(DeckModel(structure.deck)) == pytest.approx(theirs_hz, rel=0.03)


def test_damage_lowers_the_simulators_frequencies_as_it_does_the_shells():
    sound = DeckStructure(DECKS["tee"])
    damaged = replace(sound, zones=(Zone(1, 5, 2, 60),), soft_bearings=(SoftBearing(2, 3),))
    ours, theirs = (
        1 - solve(damaged, 6).frequencies_hz / solve(sound, 6).frequencies_hz
        for solve in (deck_modes, shell_modes)
    )
    assert theirs.max() > 0.04
    assert ours == pytest.approx(theirs, abs=0.006)


def test_a_narrow_thin_slab_on_stiff_free_bearings_is_a_beam():
    deck = Deck((20.0,), 2.0, 0.2, 30e9, 2500.0, surfacing_kg_m2=30.0)
    beam_hz = np.pi / 2 / 20**2 * np.sqrt(30e9 * 0.2**3 / 12 / 530)
    model = DeckModel(deck)
    values = np.array([{"friction": -8.0}.get(each.name, 0) for each in model.unknowns])
    assert fitted_hz(model, values)[0] == pytest.approx(beam_hz, rel=0.005)
    simulated = deck_modes(DeckStructure(deck, friction_n_m=1e4), 3)
    assert simulated.frequencies_hz[0] == pytest.approx(beam_hz, rel=0.005)


def test_a_gram_that_gains_terms_equals_one_made_with_them():
    rng = np.random.default_rng(0)
    columns, spread, amounts = rng.normal(size=(30, 7)), rng.normal(size=(3, 2)), rng.normal(size=2)
    some, others = np.array([0, 2, 5]), np.array([1, 2])
    gram = Gram.of(columns.T @ columns).allowing(some, spread).less(others, amounts)
    errors = columns[:, some] @ spread
    precision = np.linalg.inv(np.eye(30) + errors @ errors.T)
    data = columns[:, -1] - columns[:, others] @ amounts
    assert gram.chi_square == pytest.approx(data @ precision @ data)
    assert gram.pulls[:6] == pytest.approx(data @ precision @ columns[:, :6])
    assert gram.block(some) == pytest.approx(columns[:, some].T @ precision @ columns[:, some])
