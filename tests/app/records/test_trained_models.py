"""Keeping, choosing and refusing a bridge's own models."""

import copy
import hashlib
import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import torch

from pdf_text import text_of
from spanperch import api
from spanperch.jobs.training import subject_of
from spanperch.kinds.wording import wording_of
from spanperch.records.case import Case
from spanperch.records.folder import BridgeFolder, PlanChoice
from spanperch.records.trained import StoredCard, TrainedModel, model_for, model_paths
from spanperch.units import SI
from spanperch_core.frame import PAPER_FRAME
from spanperch_core.vehicle import Vehicle
from spanperch_models.finetune.card import Card, Estimate, Measure
from spanperch_models.finetune.run import weights_of
from spanperch_models.girder.networks import bundled_networks
from spanperch_sim.frame_inspection import simulate_frame_inspection

WON = Measure("Error", "points", False, bundled=4.0, trained=2.0, standard_error=0.2)
ONE_PIER = replace(PAPER_FRAME, spans_m=(60.0, 60.0), pier_heights_m=(30.0,), identity="Tee")


def keep_model(folder, weights=None, **changes):
    """A stand-in that is easy to tell from the bundled networks: it calls every crack 99%."""
    networks, version = copy.deepcopy(bundled_networks())
    torch.nn.init.constant_(networks.severity.head[-1].bias, 1000)
    weights = weights or weights_of(networks)
    calibration = (Estimate("Modulus", "", 1.0, (0.9, 1.1)),)
    card = Card(subject_of(folder), calibration, (), 200, (WON,), version, 1, 0, "cpu")
    stored = StoredCard(
        trained_at=datetime(2026, 7, 1, tzinfo=UTC) + timedelta(len(model_paths(folder))),
        software="0.2.0",
        weights_sha256=hashlib.sha256(weights).hexdigest(),
        baseline=folder.description.baseline,
        baseline_simulated=True,
        card=replace(card, **changes),
    )
    return TrainedModel.keep(folder, stored, weights)


def contents(folder):
    return {path: path.read_bytes() for path in folder.path.rglob("*") if path.is_file()}


def test_a_winning_model_serves_every_command_and_the_verdict_stays_the_fit_s(
    folder, cli, tmp_path, qapp
):
    visit, model = folder.visits()[1], keep_model(folder)
    ours = json.loads(cli("analyze", visit, "--json")[1])
    assert (ours["trained_model"], ours["wavenet"]["severity_pct"]) == (model.name, 99)
    assert ours["model_versions"]["wavenet"] == model.stored.weights_sha256[:12]
    assert ours["damage"][0]["severity_pct"] == pytest.approx(50, abs=3)
    bundled = api.analyze(api.open(visit), model="bundled")
    assert bundled.trained_model is None and bundled.evidence.wavenet.severity_pct < 60
    assert "was the bundled one" in wording_of(bundled, SI).network_text()
    visit.with_name(folder.description.baseline).unlink()  # only to save time
    assert json.loads(cli("batch", folder.path, "--json")[1])["trained_model"] == model.name
    api.report(visit, tmp_path / "report.pdf")
    assert f"{model.name}, trained for this bridge" in " ".join(
        text_of(tmp_path / "report.pdf").split()
    )


def truncated(folder, model):
    model.path.with_suffix(".safetensors").write_bytes(model.weights[:-1])


def without_a_plan(folder, model):
    stored = json.loads(model.path.read_text())
    stored["card"]["subject"]["configurations"] = []
    model.path.write_text(json.dumps(stored))


def of_a_twin(folder, model):
    twin = replace(folder.bridge, identity="Its twin")
    other = BridgeFolder.create(folder.path.with_name("twin"), twin, folder.vehicle)
    for path in keep_model(other).path.parent.iterdir():
        shutil.copy(path, folder.models)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (truncated, "is damaged"),
        (without_a_plan, "a plan needs passes"),
        (of_a_twin, "another bridge: its identity is 'Its twin'"),
        (lambda _, model: model.path.with_suffix(".safetensors").unlink(), "cannot be read"),
        (lambda _, model: model.path.write_text('{"format": "spanperch-mo'), "Invalid JSON"),
        (lambda f, _: f.described_as(replace(f.bridge, span_m=11), f.vehicle), "span_m is 10"),
        (lambda f, _: f.described_as(replace(f.bridge, modulus_pa=35e9), f.vehicle), "edited"),
        (lambda f, _: f.with_baseline(f.visits()[1]), "no longer the baseline"),
    ],
)
def test_an_unfit_model_is_passed_over_or_refused_and_nothing_is_lost(folder, cli, spoil, cause):
    visit, model = folder.visits()[1], keep_model(folder)
    spoil(folder, model)
    before = contents(folder)
    chosen, note = model_for(api.open(visit))
    assert chosen is None and cause in note and str(folder.path) not in note
    status, out, err = cli("analyze", visit, "--model", model.path)
    assert (status, out) == (2, "") and cause in err and str(model.path) in err
    assert cause in cli("train", folder.path, "--show")[1]
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"measures": (replace(WON, trained=3.9),)}, "did not beat the bundled"),
        ({"bundled_version": "0123456789ab"}, "another release"),
        ({"weights": b"\x80\x04 a pickle, with its checksum put right"}, "not those of"),
    ],
)
def test_a_newer_model_that_is_unfit_leaves_the_earlier_one_in_use(folder, changes, cause):
    earlier = keep_model(folder)
    keep_model(folder, **changes)
    chosen, note = model_for(api.open(folder.visits()[1]))
    assert chosen.name == earlier.name and cause in note


def test_a_model_serves_only_the_visits_that_its_card_speaks_for(folder):
    keep_model(folder)
    visit = api.open(folder.visits()[1])
    assert model_for(visit)[0]
    for changes, cause in (
        ({"vehicle": Vehicle((9000.0,))}, "another vehicle"),
        ({"passes": visit.passes[:2]}, "another plan, with 9 perches"),
        ({"bridge": replace(visit.bridge, first_abutment="South")}, "another bridge"),
        ({"bridge": PAPER_FRAME}, "of a girder, not a frame"),
        ({"simulated": False}, "simulated baseline"),
    ):
        chosen, note = model_for(replace(visit, **changes))
        assert chosen is None and cause in note
    finding = api.analyze(replace(visit, vehicle=Vehicle((9000.0,))))
    assert (
        finding.evidence.wavenet.severity_pct < 60
        and "another vehicle" in wording_of(finding, SI).network_text()
    )


def test_a_new_model_outdates_a_draft_but_not_a_signed_finding(folder):
    case = Case(folder.visits()[0])
    draft = case.current()
    case.assess(inspector="Test")
    signed = case.sign_off(draft)
    keep_model(folder)
    assert "trained model has changed" in case.why_outdated(draft)
    assert case.current() == signed


def test_training_adds_a_model_and_cancelling_adds_nothing(tmp_path, cli):
    folder = BridgeFolder.create(tmp_path / "tee", ONE_PIER, Vehicle())
    folder = folder.planned_as(PlanChoice(record_s=20), Vehicle())
    api.save(simulate_frame_inspection(ONE_PIER, record_s=10), folder.new_visit_path())
    status, out, err = cli("train", folder.path, "--steps", 2, "--cases", 20, "--json")
    assert status == 0 and "Fine-tuning" in err and "latest visit had another plan" in err
    printed, before = json.loads(out), contents(folder)
    assert not printed["used"] and "no baseline" in printed["card"]["notes"][0]
    assert "Cannot run" in cli("train", folder.path, "--show")[1]

    def cancel_at_the_last(stage, share):
        if share == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.train(folder.path, 2, 20, progress=cancel_at_the_last)
    assert contents(folder) == before
    for seed in (0, 1):
        api.train(folder.path, 2, 20, seed)
    other, same, first = (TrainedModel.open(path).weights for path in model_paths(folder))
    assert first != other and (first == same or torch.accelerator.is_available())


def test_what_cannot_be_trained_is_refused_at_once(folder, cli, tmp_path):
    assert "not a bridge folder" in cli("train", tmp_path)[2]
    assert "held-out cases must be from 20" in cli("train", folder.path, "--cases", 3)[2]
    folder.described_as(replace(folder.bridge, girder_count=4), folder.vehicle)
    status, _, err = cli("train", folder.path)
    assert status == 2 and "has 4 girders" in err and not folder.models.exists()


def test_a_stored_card_of_version_1_opens():
    card = StoredCard.load(Path(__file__).parents[2] / "stored" / "model-card-1.json").card
    assert card.subject.configurations[0] == {1: 1.0, 2: 2.0, 3: 3.0}
    assert card.beats_bundled and card.calibration[0].name == "Modulus"
