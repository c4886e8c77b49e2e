import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spanperch_core.frame import PAPER_FRAME, Frame, pier_points
from spanperch_core.frame_plan import plan_frame
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.plan import MAX_PERCH_S
from spanperch_models.frame.cnn import BUNDLED, PierCnn
from spanperch_models.frame.examples import COMBINATIONS, BatchConditions, BatchSimulator
from spanperch_models.papers.pier_study import scored
from spanperch_sim.frame import FrameStructure, frame_modes


@given(st.integers(1, 12), st.integers(2, 30), st.floats(5, 180))
def test_a_plan_records_each_top_once_with_its_base_within_the_perch_limit(piers, drones, seconds):
    frame = Frame((40,) * (piers + 1), (20,) * piers, 2500, 7, 9, 36e9, 5, 3.5, 33e9)
    plan = plan_frame(frame, drones, seconds)
    visited = [point for each in plan.configurations for point in each.values()]
    assert sorted(visited) == sorted(pier_points(frame))
    for each in plan.configurations:
        assert max(each) <= drones
        assert {point.replace("top", "base") for point in each.values()} <= set(each.values())
    assert plan.longest_perch_s <= MAX_PERCH_S


def test_the_plan_command_gives_points(cli):
    status, out, err = cli("plan", "--frame", "--drones", 3, "--json")
    assert status == 0 and "Only 2 of the 3 drones" in err
    assert json.loads(out)["configurations"][3] == {"1": "pier4-base", "2": "pier4-top"}


def test_a_simulated_frame_is_graded_from_its_file(cli, tmp_path):
    path = tmp_path / "frame.h5"
    frame = ("--spans", "40,70,40", "--pier-heights", "25,35", "--piers", "intact,Severe")
    assert cli("simulate", *frame, "-o", path)[0] == 0
    finding = json.loads(cli("analyze", path, "--json")[1])
    assert [pier["state"] for pier in finding["piers"]] == ["intact", "severe"]


@pytest.mark.parametrize("command", ["simulate", "demo"])
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--piers", "minor"), "4 piers, but 1 states"),
        (("--piers", "bad"), "'bad' is not one of"),
        (("--frame", "--crack", "5:15"), "--crack is for a girder"),
        (("--spans", "40,40"), "5 spans, not 2"),
        (("--seconds", "0"), "length of a record"),
        (("--frame", "--drones", "1"), "number of drones"),
    ],
)
def test_bad_options_name_their_cause_and_write_nothing(cli, tmp_path, command, words, cause):
    status, _, err = cli(command, *words, "-o", tmp_path / "frame.h5")
    assert status == 2 and cause in err and not list(tmp_path.iterdir())


def test_the_demo_carries_a_frame_over_a_lossy_link(cli, tmp_path):
    path = tmp_path / "demo.h5"
    words = ("--scenario", 6, "--drones", 4, "--seconds", 8, "--loss", 0.05, "--json")
    status, out, _ = cli("demo", *words, "-o", path)
    assert status == 0 and json.loads(out)["scenario"] == 6
    passes = read_recording(path).passes
    assert sorted(c.point for one in passes for c in one.channels) == sorted(
        pier_points(PAPER_FRAME)
    )


def test_training_records_follow_the_simulator_s_transfer():
    torch.manual_seed(0)
    device = torch.device("cpu")
    quiet = BatchConditions(*(torch.tensor([value]) for value in (1.1, 0.02, 0.0, 0.0)))
    combination = torch.tensor([COMBINATIONS.index((3, 0, 1, 2))])
    spectra = np.fft.rfft(BatchSimulator(device).records(combination, quiet, 8192)[0, 0].numpy())
    modes = frame_modes(FrameStructure(PAPER_FRAME, (0.8, 0, 0.2, 0.5), 1.1))
    expected = modes.transfer(np.fft.rfftfreq(8192, 0.01), 0.02).T
    assert np.abs(spectra / spectra[4] - expected).mean() < 0.01


def test_training_writes_a_network_that_loads(cli, tmp_path):
    path = tmp_path / "cnn.safetensors"
    assert cli("train-pier-cnn", "--steps", 2, "--records", 100, "-o", path)[0] == 0
    assert PierCnn.load(path).centre.abs().max() > 0
    assert BUNDLED.stat().st_size < 5_000_000


def test_the_study_scores_each_input_on_a_fifth_of_the_records(cli):
    status, out, _ = cli("pier-study", "--records", 30, "--epochs", 1, "--json")
    results = json.loads(out)["results"]
    assert status == 0 and [each["paper_accuracy"] for each in results] == [0.88, 0.92, None]
    assert all(np.sum(each["confusion"], axis=1).tolist() == [1] * 6 for each in results)


def test_scores_equal_those_of_scikit_learn():
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

    truth, predicted = np.random.default_rng(0).integers(6, size=(2, 200))
    result = scored("", truth, predicted, 1)
    assert result.confusion == confusion_matrix(truth, predicted).tolist()
    np.testing.assert_allclose(
        [result.precision, result.recall, result.f1],
        precision_recall_fscore_support(truth, predicted, average=None)[:3],
    )
