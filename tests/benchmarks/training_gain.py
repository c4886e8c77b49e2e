"""The tables of docs/training.md: train for one bridge, then inspect that bridge afresh.

python tests/benchmarks/training_gain.py CASE [--visits 100] [--findings 30] [--keep FOLDER]

The training sees only the drawings and one baseline. The fresh visits come from the true structure,
which it never sees, and not from the calibrated one behind the model's own card. Each is analysed
by both models. With --keep, a model that is already in FOLDER is measured again.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from spanperch.jobs.training import train_model
from spanperch.kinds.planner import plan_for
from spanperch.records.folder import BridgeFolder, PlanChoice
from spanperch.records.opening import corrected_recording
from spanperch.records.trained import TrainedModel, model_paths
from spanperch.records.visits import add_visit
from spanperch.report import model_card
from spanperch.units import SI
from spanperch_core.crack import Crack
from spanperch_core.frame import PAPER_FRAME
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.piers import PIER_STATES, STATE_LOSSES
from spanperch_core.vehicle import Vehicle
from spanperch_models.analysis import analyze
from spanperch_models.frame.cnn import bundled_cnn
from spanperch_models.frame.posterior import by_pier
from spanperch_models.frame.segments import segments_of
from spanperch_models.girder.diagnosis import survey_visit
from spanperch_models.girder.networks import bundled_networks
from spanperch_sim.conditions import ASBUILT
from spanperch_sim.frame_inspection import FRAME_CONDITIONS, simulate_frame_visit
from spanperch_sim.inspection import draw_damping, simulate_visit
from spanperch_sim.population import TWO_AXLES


class GirderSite:
    """One `asbuilt` girder. Each visit has one new crack of 10 to 90%, beside any old one."""

    vehicle, choice = TWO_AXLES, PlanChoice()

    def __init__(self, rng, girder, old=()):
        self.bridge, self.old = replace(girder, identity="Benchmark"), old
        self.structure = ASBUILT.draw_structure(self.bridge, rng)
        self.damping = draw_damping(ASBUILT, rng)

    def draw_damage(self, rng):
        return (*self.old, Crack(rng.uniform(0.1, 0.9) * self.bridge.span_m, rng.uniform(10, 90)))

    def visit(self, cracks, plan, drift, rng):
        modulus = self.structure.modulus_factor * drift
        structure = replace(self.structure, cracks=cracks, modulus_factor=modulus)
        damping = self.damping * rng.uniform(0.9, 1.1, len(self.damping))
        direction = int(rng.choice([1, -1]))
        return simulate_visit(
            structure, damping, plan.configurations, self.vehicle, ASBUILT, rng, direction
        )

    def network_scores(self, recording, trained, cracks):
        survey, _ = survey_visit(recording, self.bridge)
        both = (bundled_networks()[0], trained)
        return [self._scores([each.estimate(survey)] if survey else [], cracks) for each in both]

    def finding_scores(self, finding, cracks):
        return self._scores(finding.damage, cracks)

    def _scores(self, found, cracks):
        worst = max(cracks, key=lambda crack: crack.severity_pct)
        off_m = abs(found[0].location_m - worst.location_m) if found else np.inf
        points = abs((found[0].severity_pct if found else 0) - worst.severity_pct)
        return {"within 5% of span, %": 100 * (off_m <= 0.05 * self.bridge.span_m), "MAE": points}


class FrameSite:
    """One frame. Each visit has its piers in any of the combinations of states."""

    vehicle = Vehicle()

    def __init__(self, rng, spans_m, heights_m, old, conditions, drones):
        self.bridge = replace(
            PAPER_FRAME, spans_m=spans_m, pier_heights_m=heights_m, identity="Benchmark"
        )
        self.old, self.choice = old, PlanChoice(drones=drones)
        self.conditions = FRAME_CONDITIONS[conditions]
        self.structure = self.conditions.draw_structure(self.bridge, (0.0,), rng)

    def draw_damage(self, rng):
        return rng.integers(len(PIER_STATES), size=len(self.old))

    def visit(self, states, plan, drift, rng):
        structure = replace(
            self.structure,
            losses=tuple(STATE_LOSSES[state] for state in states),
            modulus_factor=self.structure.modulus_factor * drift,
        )
        return simulate_frame_visit(
            structure, plan.configurations, plan.record_s, self.conditions, rng
        )

    def network_scores(self, recording, trained, states):
        stretches = [each for one in recording.passes for each in segments_of(one, self.bridge)[0]]
        return [
            self._scores(by_pier(each.joint(stretches)).argmax(axis=1), states)
            if each.piers == len(states)
            else dict.fromkeys(self._scores(states, states), np.nan)
            for each in (bundled_cnn()[0], trained)
        ]

    def finding_scores(self, finding, states):
        graded = finding.evidence.piers and finding.verdict != "inconclusive"
        grades = (
            [PIER_STATES.index(pier.state) for pier in finding.evidence.piers] if graded else -1
        )
        return self._scores(np.array(grades), states)

    def _scores(self, grades, states):
        right = grades == states
        return {"piers right, %": 100 * right.mean(), "all piers right, %": 100 * right.all()}


CASES = {
    "girder": lambda rng: GirderSite(rng, PAPER_GIRDER),
    "cracked-girder": lambda rng: GirderSite(
        rng, Girder.rectangular(16, 0.45, 1.2, 34e9), (Crack(5.0, 35.0),)
    ),
    "four-piers": lambda rng: FrameSite(
        rng, (35.0, 60.0, 70.0, 60.0, 35.0), (22.0, 30.0, 38.0, 18.0), (0, 2, 0, 0), "asbuilt", 8
    ),
    "three-piers": lambda rng: FrameSite(
        rng, (50.0, 90.0, 90.0, 50.0), (35.0, 52.0, 26.0), (0, 0, 0), "field", 2
    ),
}


def prepared(site, path, rng):
    folder = BridgeFolder.create(path, site.bridge, site.vehicle)
    folder = folder.planned_as(site.choice, site.vehicle)
    write_recording(site.visit(site.old, plan_for(folder), 1.0, rng), path / "baseline.h5")
    add_visit(folder, path / "baseline.h5")
    started_s = time.process_time()
    train_model(folder := BridgeFolder.open(path))
    print(f"Training took {(time.process_time() - started_s) / 60:.1f} CPU minutes")
    return folder


def compare(title, pairs):
    for name in pairs[0][0] if pairs else ():
        bundled, trained = np.array([[scores[name] for scores in pair] for pair in pairs]).T
        error = np.std(trained - bundled, ddof=1) / np.sqrt(len(pairs))
        print(
            f"{title}, {len(pairs)} visits, {name}: bundled {bundled.mean():.2f}, trained "
            f"{trained.mean():.2f}, difference {np.mean(trained - bundled):+.2f} ± {error:.2f}"
        )


def measure(site, folder, arguments, rng):
    model, plan = TrainedModel.open(model_paths(folder)[0]), plan_for(folder)
    print(f"Truth: {replace(site.structure, **{folder.bridge.kind: None})}")
    print(model_card.Listed.of(model.path, folder).standing, *model_card.about_model(model, SI))
    for table in (model_card.calibration_table, model_card.accuracy_table):
        print(*map(" | ".join, table(model.card).rows), sep="\n", flush=True)
    baseline = corrected_recording(folder.baseline)
    networks, findings, same = [], [], 0
    for index in range(arguments.visits):
        damage = site.draw_damage(rng)
        recording = site.visit(damage, plan, rng.uniform(0.95, 1.05), rng)
        networks.append(site.network_scores(recording, model.network[0], damage))
        if index < arguments.findings:
            both = [analyze(recording, baseline, each) for each in (None, model.network)]
            findings.append([site.finding_scores(finding, damage) for finding in both])
            same += both[0].verdict == both[1].verdict
    compare("Networks alone", networks)
    compare("Finding", findings)
    print(f"The same verdict in {same} of {len(findings)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    parser.add_argument("--visits", type=int, default=100)
    parser.add_argument("--findings", type=int, default=30, help="visits to analyse in full")
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    building, first_visit, later_visits = np.random.default_rng(arguments.seed).spawn(3)
    site = CASES[arguments.case](building)
    with tempfile.TemporaryDirectory() as scratch:
        path = arguments.keep or Path(scratch, "bridge")
        folder = BridgeFolder.open(path) if path.exists() else prepared(site, path, first_visit)
        measure(site, folder, arguments, later_visits)


if __name__ == "__main__":
    main()
