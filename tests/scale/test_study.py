import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import pytest
import torch
from PIL import Image

from scale_rig import TINY, OwnThread, no_web_requests, spanperch
from spanperch.jobs import choice, cluster
from spanperch.study import writing
from spanperch.study.folder import StudyFolder
from spanperch.study.running import Progress
from spanperch.study.tables import tables
from spanperch_core.crack import Crack
from spanperch_core.girder_evidence import NetworkEstimate
from spanperch_models.papers import cases, jobs
from spanperch_models.papers.bundled import Answer, BundledResult, examine_bundled
from spanperch_models.papers.jobs import Unfinished
from spanperch_models.papers.recipes import LOCATION, SEVERITY, Run, RunResult

CELLS = ("--models", "location", "--spacings", 2, "--seeds", 1, 10, *TINY, "--save-every", 0)


def off_by(error, recipe=LOCATION, seed=1):
    truths = cases.truths(recipe.target, cases.TEST)
    clean, noisy = (tuple(truth + scale * error for truth in truths) for scale in (1, 100))
    return RunResult(
        Run(recipe, 1.0, seed), (2, 1), (3, 2), truths, clean, noisy, 5 + error, 9, 300
    )


def results_in(folder):
    return [replace(each, seconds=0) for each in StudyFolder(folder).outcomes]


@pytest.mark.skipif(torch.accelerator.is_available(), reason="only a CPU repeats exactly")
def test_a_killed_study_goes_on_to_the_results_of_a_whole_one(cli, tmp_path, monkeypatch):
    killed, far, whole = (tmp_path / name for name in ("killed", "far", "whole"))
    command = [sys.executable, "-m", "spanperch", "study", killed, *CELLS, "--workers", 1]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "seed-10: epoch 2 of 12; 1 of 2 runs done" in line)
        process.kill()
        process.stderr.read()  # which ends only when its worker has gone too
    (first,) = killed.glob("*.json")
    written = first.read_bytes()
    shutil.copytree(killed, far)
    monkeypatch.setattr(writing, "figures", lambda _: ())
    for folder in (killed, far, whole):
        monkeypatch.setattr(choice, "LocalWorkers", lambda _, near=folder != far: OwnThread(near))
        status, _, err = cli("study", folder, *CELLS)
        began_afresh = ["seed-1:" in err, "seed-10: epoch 2 " in err]
        assert (status, began_afresh) == (0, [folder == whole] * 2)
        assert not list(folder.glob("checkpoints/*"))
    assert results_in(killed) == results_in(far) == results_in(whole)
    assert (len(results_in(whole)), first.read_bytes()) == (2, written)


def test_tables_and_figures_come_from_what_is_finished(cli, tmp_path):
    folder = StudyFolder(tmp_path)
    for outcome in (off_by(0.2), off_by(0.6, seed=10), off_by(1.0, replace(SEVERITY, epochs=2))):
        folder.keep(outcome)
    guess = NetworkEstimate(5, 50)
    answers = [
        Answer(c, "damaged", NetworkEstimate(c.location_m, c.severity_pct), guess)
        if c.severity_pct > 15
        else Answer(c, "intact", None, guess)
        for c in (*cases.TEST, cases.FIELD_CASE)
    ]
    folder.keep(BundledResult(1.0, {"wavenet": "abc"}, tuple(answers), tuple(answers)))
    status, out, _ = cli("study", tmp_path, "--no-training", "--json")
    assert status == 0
    assert json.loads(out)["results"][0]["mae"] == pytest.approx(0.2)
    page = (tmp_path / "study-results.md").read_text(encoding="utf-8")
    for row in (
        "| 1 | done | done | not run | done | not run | not run |",
        "- Severity: table 1's recipe, but epochs=2.",
        "| 1 | Paper, 3 seeds | – | – | 1.64 ± 0.22 | 1.98 ± 0.08 | 77.8 ± 4.8 | 5.09 ± 0.05 |",
        "| 0.40 ± 0.28 | 0.40 ± 0.28 | 0.40 ± 0.28 | 50.0 ± 70.7 | 5.40 ± 0.28 |",
        "| 40.00 ± 28.28 | 0.0 ± 0.0 | 9.00 ± 0.00 |",
        "| Whole finding (found 11 of 12) | 1.000 | 0.00 | 0.00 | 0.00 | 91.7 | no crack |",
        "| 2 | Reproduction: not run |",
    ):
        assert row in page
    pictures = [Image.open(path).convert("RGB") for path in tmp_path.glob("*.png")]
    has_our_runs = [(213, 94, 0) in {c for _, c in each.getcolors(1 << 20)} for each in pictures]
    assert (len(pictures), sum(has_our_runs) >= 2) == (3, True)


def test_the_committed_tables_are_those_of_the_committed_runs():
    folder = Path(__file__).parents[2] / "studies" / "girder-paper"
    page = (folder / "study-results.md").read_text(encoding="utf-8")
    assert page.startswith(tables(StudyFolder(folder)))


def test_the_bundled_models_answer_on_clean_and_noisy_cases(monkeypatch):
    monkeypatch.setattr(cases, "TEST", ())
    monkeypatch.setattr(cases, "FIELD_CASE", Crack(3, 60))
    outcome = examine_bundled(1.0)
    for answer in (*outcome.clean, *outcome.noisy):
        assert answer.found.location_m == pytest.approx(3, abs=0.5)
        assert answer.wavenet.severity_pct == pytest.approx(60, abs=8)
    assert outcome.clean != outcome.noisy


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("seed-10", {}, "holds the result of location-spacing-1-seed-1.json"),
        ("seed-10", {"run": Run(replace(LOCATION, epochs=9), 1.0, 10)}, "epochs=9, not epochs=150"),
        ("seed-1", {"truths": (1.0,) * 12}, "not of this study's test cases"),
        ("seed-1", {"estimates": (1.0,)}, "not of this study's test cases"),
        ("seed-1", {"seconds": None}, "seconds: Input should be a valid number"),
    ],
)
def test_results_that_do_not_belong_are_refused(cli, tmp_path, name, change, cause):
    StudyFolder(tmp_path).keep(off_by(0.1))
    stray = tmp_path / f"location-spacing-1-{name}.json"
    stray.write_text(json.dumps(asdict(replace(off_by(0.1), **change))))
    status, _, err = cli("study", tmp_path, "--no-training")
    assert (status, stray.name in err, cause in err) == (2, True, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--bfloat16"], "its location runs have bfloat16=False, not bfloat16=True"),
        (["--models", "severity", "--set", "epochs=3"], "an unfinished run of another recipe"),
        (["--set", "channels=6"], "multiple of 4"),
        (["--set", "epochs=1.5"], "whole number"),
        (["--set", "dropout=nan"], "dropout must be from"),
        (["--set", "colour=1"], "not one of"),
        (["--spacings", "0"], "spacing must be from"),
        (["--seeds", "-1"], "seed must be from"),
    ],
)
def test_another_recipe_or_a_bad_one_is_refused(cli, tmp_path, monkeypatch, words, cause):
    monkeypatch.delattr(choice, "LocalWorkers")  # nothing may start
    StudyFolder(tmp_path).keep(off_by(0.1))
    StudyFolder(tmp_path).checkpoint(Run(SEVERITY, 1.0, 1)).touch()
    status, _, err = cli("study", tmp_path, *words)
    assert (status, cause in err) == (2, True)


def test_time_left_follows_each_targets_own_pace():
    runs = [Run(LOCATION, 2.0, 1), Run(LOCATION, 2.0, 10), Run(SEVERITY, 2.0, 1)]
    progress = Progress(runs, [off_by(0.1)], slots=2)
    assert str(progress) == "0 of 3 runs done, at least 5 min left"
    progress.note(runs[2], Unfinished(20, 60.0))
    assert progress.note(runs[0], Unfinished(50, 3000.0)).endswith("about 2 h 30 min left")


def test_tune_prints_options_that_study_takes_with_failed_trials_last(cli, monkeypatch):
    def search(loss, choices, first, *_):
        faster = first | {"learning_rate": 3e-3}
        return [(first | {"kernel": 5}, {}), (first, loss(first)), (faster, loss(faster))]

    monkeypatch.setattr(cluster, "search", search)
    monkeypatch.setattr(choice, "require_ray", lambda: None)
    status, out, _ = cli("tune", "location", "--spacing", 2, *TINY, "--set", "epochs=2")
    best, second, failed, *tested = (line.split() for line in out.splitlines()[1:])
    assert [words[1] for words in tested] == ["best", "first"] and tested[0][4:] != tested[1][4:]
    assert (status, failed[0], "kernel=5" in failed) == (0, "failed", True)
    assert float(best[0]) < float(second[0])
    assert "holds no finished runs" in cli("study", "absent", "--no-training", *best[1:])[2]


@pytest.mark.parametrize(("rate", "is_tested"), [(1e-8, False), (1e-3, True)])
def test_a_trial_is_given_up_only_if_it_learns_nothing(rate, is_tested):
    tiny = replace(SEVERITY, channels=4, stacks=1, samples=256, epochs=24)
    metrics = jobs.trial(Run(tiny, 2.0, 1), {"learning_rate": rate})
    assert (metrics["loss"] > 0, "r2" in metrics) == (True, is_tested)


@pytest.mark.skipif(not os.environ.get("SPANPERCH_SLOW_TESTS"), reason="set SPANPERCH_SLOW_TESTS=1")
def test_tune_begins_with_table_1_and_ranks_by_validation_loss():
    pytest.importorskip("ray")
    with no_web_requests() as environment:
        words = ("tune", "severity", "--spacing", 2, "--trials", 3, "--workers", 1, "--json")
        result = spanperch(*words, *TINY, env=environment)
    assert result.returncode == 0, result.stderr
    trials = json.loads(result.stdout)["trials"]
    losses = [trial["validation_loss"] for trial in trials]
    assert losses[0] < losses[1] < losses[2]
    assert {trial["settings"]["channels"] for trial in trials} == {4}
    published = {"kernel": 3, "dropout": 0, "learning_rate": 1e-3, "weight_decay": 0}
    assert any(published.items() <= trial["settings"].items() for trial in trials)
