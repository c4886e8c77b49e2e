from dataclasses import replace
from datetime import UTC, datetime

import pytest

from findings import AWKWARD_NAME
from spanperch.records.folder import BridgeFolder
from spanperch_core.crack import Crack
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.vehicle import Vehicle
from spanperch_sim.inspection import simulate_inspection

GIRDER = replace(PAPER_GIRDER, identity=AWKWARD_NAME, first_abutment="North")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SPANPERCH_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def visits():
    """One bridge: sound in 2025, and cracked in 2026."""
    return [
        replace(
            simulate_inspection(GIRDER, cracks, vehicle=Vehicle(speed_m_s=12), seed=1),
            recorded_at=datetime(year, 6, 1, 12, tzinfo=UTC),
        )
        for year, cracks in ((2025, ()), (2026, (Crack(3.0, 50.0),)))
    ]


@pytest.fixture
def cracked(tmp_path, visits):
    write_recording(visits[1], tmp_path / "cracked.h5")
    return tmp_path / "cracked.h5"


@pytest.fixture
def folder(tmp_path, visits):
    made = BridgeFolder.create(tmp_path / "bridge", GIRDER, Vehicle())
    for visit in visits:
        write_recording(visit, made.new_visit_path(visit.recorded_at.date()))
    return made.with_baseline(made.visits()[0])
