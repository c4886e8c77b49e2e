"""Spanperch from Python (docs/api.md). Bad input raises `InputError`."""

from os import PathLike
from pathlib import Path
from typing import Literal

from spanperch.jobs.history import read_history
from spanperch.jobs.training import train_model
from spanperch.records import trained
from spanperch.records.baselines import BaselineChoice, BaselineRule, analyze_against
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder
from spanperch.records.load_tests import tested
from spanperch.records.opening import corrected_recording, prepare_to_write
from spanperch.records.trained import ModelChoice
from spanperch.report.report import Report
from spanperch.views.reports import write_report
from spanperch_core.crack import Crack
from spanperch_core.deck import Deck
from spanperch_core.errors import InputError
from spanperch_core.example_decks import DECKS
from spanperch_core.finding import Finding
from spanperch_core.frame import Frame
from spanperch_core.girder import Girder
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.leapfrog import plan_leapfrog as plan
from spanperch_core.load_test import LoadTest
from spanperch_core.load_test_plan import Runs, plan_load_test
from spanperch_core.plan import Plan
from spanperch_core.recording import Recording
from spanperch_core.tla import tla
from spanperch_core.vehicle import Vehicle
from spanperch_core.vertical import measured_acceleration as acceleration
from spanperch_models.baseline import require_fit_baseline
from spanperch_models.deck.prediction import plan_visit as plan_deck
from spanperch_models.finetune.card import Card
from spanperch_models.finetune.progress import Progress
from spanperch_models.load_test.analysis import load_test as fitted_load_test
from spanperch_models.modal.history import JudgedVisit
from spanperch_models.modal.identify import identify_modes as modes
from spanperch_models.vibration import vibration_of as vibration
from spanperch_sim.conditions import CONDITIONS
from spanperch_sim.deck import SoftBearing, Zone
from spanperch_sim.deck_inspection import simulate_deck
from spanperch_sim.inspection import simulate_inspection as simulate

__all__ = [
    "CONDITIONS",
    "DECKS",
    "Card",
    "Crack",
    "Deck",
    "Finding",
    "Frame",
    "Girder",
    "InputError",
    "LoadTest",
    "Plan",
    "Recording",
    "Runs",
    "SoftBearing",
    "Vehicle",
    "Zone",
    "acceleration",
    "analyze",
    "history",
    "load_test",
    "modes",
    "open",
    "plan",
    "plan_deck",
    "plan_load_test",
    "report",
    "save",
    "simulate",
    "simulate_deck",
    "tla",
    "train",
    "vibration",
]
FileName = str | PathLike[str]


def open(path: FileName) -> Recording:
    """A recording, recovered if its writer died, with its review's corrections applied."""
    return corrected_recording(Path(path).absolute())


def save(recording: Recording, path: FileName, force: bool = False) -> None:
    prepare_to_write(Path(path), force)
    write_recording(recording, Path(path), force)


def analyze(
    recording: Recording,
    baseline: Recording | FileName | Literal[False] | None = None,
    model: FileName | None = None,
) -> Finding:
    """By default, a recording opened from a file gets its own baseline and its bridge's model.

    `baseline=False` declines that baseline. `model` is a trained model's card, or "bundled".
    """
    choice: ModelChoice = (
        None if model is None else "bundled" if model == "bundled" else Path(model)
    )
    if isinstance(baseline, Recording):
        return trained.analyze(recording, baseline, choice)
    if baseline:
        return trained.analyze(recording, open(baseline), choice)
    found = BaselineRule().choose(recording.path) if recording.path and baseline is None else None
    return analyze_against(recording, found, choice)


def load_test(
    recording: Recording, baseline: Recording | FileName | Literal[False] | None = None
) -> LoadTest:
    """`baseline` is an earlier load test. By default, it is the one before it in its folder."""
    if isinstance(baseline, Recording):
        require_fit_baseline(recording, baseline)
        return fitted_load_test(recording, baseline)
    return tested(recording, _chosen(baseline))


def train(
    folder: FileName,
    steps: int | None = None,
    cases: int | None = None,
    seed: int = 0,
    progress: Progress = lambda stage, share: None,
) -> Card:
    """Add a model to a bridge folder, and give its card. To cancel, raise in `progress`."""
    return train_model(BridgeFolder.open(Path(folder)), steps, cases, seed, progress).card


def history(source: FileName) -> list[JudgedVisit]:
    """Each visit of a bridge folder, or row of a table, judged on those before it."""
    return read_history(Path(source))


def report(
    recording: FileName,
    output: FileName,
    baseline: FileName | Literal[False] | None = None,
    force: bool = False,
) -> Finding:
    """Write a saved recording's report as PDF, CSV or JSON, and give the finding in it."""
    case = Case(Path(recording), _chosen(baseline))
    revision = case.current()
    write_report(Report(case, revision), Path(output), force)
    return revision.finding


def _chosen(baseline: FileName | Literal[False] | None) -> BaselineChoice:
    return baseline if baseline is None or baseline is False else Path(baseline)
