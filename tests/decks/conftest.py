import pytest

from spanperch.kinds.deck.simulation import DeckSimulation
from spanperch_core.example_decks import DECKS
from spanperch_sim.deck import Zone


@pytest.fixture(scope="session")
def planted():
    return DeckSimulation((Zone(4, 5.0, 2.0, 60),), bridge=DECKS["tee"], rate_hz=400.0)


@pytest.fixture(scope="session")
def visit(planted):
    return planted.recording(2)


@pytest.fixture(scope="session")
def baseline(planted):
    return planted.baseline(2)
