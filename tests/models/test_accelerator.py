"""Every kind of training, on a stand-in for a GPU. It shows misplaced tensors, not speed."""

from dataclasses import replace

import pytest
import torch

from pretend_gpu import MPS, PretendGpu
from spanperch_core.frame import PAPER_FRAME
from spanperch_core.frame_plan import plan_frame
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_models.finetune.run import fine_tune, network_from
from spanperch_models.finetune.subject import FrameSubject, GirderSubject
from spanperch_models.papers.recipes import LOCATION, SEVERITY, Run
from spanperch_models.papers.training import carry_out
from spanperch_sim.population import TWO_AXLES


@pytest.mark.parametrize(
    ("mistake", "refusal"),
    [
        (lambda there: there + torch.ones(3), "mixes"),
        (lambda there: there[1:].numpy(), "numpy"),
        (lambda there: there.double(), "doubles"),
        (lambda there: torch.ones(3)[there.long()], "indexes"),
    ],
)
def test_the_stand_in_refuses_what_a_gpu_would(mistake, refusal):
    with PretendGpu(), pytest.raises(AssertionError, match=refusal):
        mistake(torch.ones(3).to(MPS))


@pytest.mark.parametrize("recipe", [LOCATION, SEVERITY], ids=lambda recipe: recipe.target)
def test_a_study_begun_on_a_gpu_goes_on_there_or_on_the_cpu(recipe, tmp_path):
    small = replace(recipe, channels=4, stacks=1, layers=2, samples=64, epochs=4, batch=32)
    run, checkpoint = Run(small, 2.0, 1), tmp_path / "state"
    with PretendGpu() as gpu:
        assert len(carry_out(run, checkpoint, for_s=0)) == 1
        there = carry_out(run, checkpoint)
    here = carry_out(run, checkpoint)
    assert gpu.steps == 8
    assert here.training_losses[0] == there.training_losses[0]
    assert here.estimates == pytest.approx(there.estimates, abs=0.01)


@pytest.mark.parametrize(
    "subject",
    [
        GirderSubject(PAPER_GIRDER, TWO_AXLES, plan_leapfrog(10, 2, 4).configurations),
        FrameSubject(PAPER_FRAME, plan_frame(PAPER_FRAME, 8).configurations, 10),
    ],
    ids=["girder", "frame"],
)
def test_a_model_trained_on_a_gpu_loads_on_the_cpu(subject):
    with PretendGpu() as gpu:
        weights, card = fine_tune(subject, None, 2, 3, 0, lambda *_: None)
        assert all(each.is_cpu for each in network_from(weights, card).parameters())
    assert (card.device, gpu.steps) == ("mps", 2)


@pytest.mark.parametrize(
    "words",
    [
        ("train-wavenets", "--steps", 2, "--visits", 1, "-o", "weights"),
        ("train-pier-cnn", "--steps", 2, "--records", 100, "-o", "weights"),
        ("pier-study", "--records", 30, "--epochs", 1),
    ],
    ids=lambda words: words[0],
)
def test_the_other_trainings_run_on_a_gpu(words, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with PretendGpu() as gpu:
        status, _, errors = cli(*words)
    assert status == 0, errors
    assert gpu.steps >= 2
