"""Fine-tune the WaveNets for one girder, and measure them beside the bundled ones."""

import copy
from dataclasses import replace
from functools import partial

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.crack import Crack
from spanperch_core.errors import InputError
from spanperch_core.recording import Recording
from spanperch_models.finetune.card import Card, Measure
from spanperch_models.finetune.girder_calibration import GirderCalibration
from spanperch_models.finetune.progress import Progress, staged
from spanperch_models.finetune.subject import GirderSubject
from spanperch_models.girder.diagnosis import survey_visit
from spanperch_models.girder.examples import PooledVisit, draw_batch
from spanperch_models.girder.networks import Networks, bundled_networks
from spanperch_models.girder.signature import MeasurementModel
from spanperch_models.girder.survey import Survey
from spanperch_models.girder.training import train_on
from spanperch_models.networks.training import (
    Schedule,
    fastest_device,
    has_fast_bfloat16,
    in_epochs,
)
from spanperch_sim.conditions import ASBUILT
from spanperch_sim.inspection import simulate_visit

STEPS = 1200
_BATCH = 64
_LEARNING_RATE = 2e-3
_STEPS_A_VISIT = 20
# Cases cost by the crossing, so a long plan gets fewer.
_CROSSINGS, _LEAST_CASES, _MOST_CASES = 800, 60, 200
_NEAR = 0.05  # of the span


def fine_tune(
    subject: GirderSubject,
    baseline: Recording | None,
    steps: int | None,
    cases: int | None,
    seed: int,
    progress: Progress,
) -> tuple[Networks, Card]:
    steps = steps or STEPS
    cases = cases or int(
        np.clip(_CROSSINGS // len(subject.configurations), _LEAST_CASES, _MOST_CASES)
    )
    calibrating, pooling, measuring = np.random.default_rng([seed, 3]).spawn(3)
    progress("Calibrating", 0.0)
    calibration = GirderCalibration.to(baseline, subject.bridge, calibrating)

    count = min(steps // _STEPS_A_VISIT + 2, cases // 3)
    visits = (_visit(subject, calibration, pooling)[0] for _ in range(count))
    surveys = [*staged(visits, count, "Simulating inspections", (0.03, 0.08), progress)]
    if not any(surveys):
        raise InputError(
            "this vehicle would not shake the span enough to measure; use a heavier one"
        )
    # The baseline brings the real road and the real sensors' noise.
    surveys += [calibration.survey] * (count // 10)
    pool = [PooledVisit(subject.bridge, MeasurementModel.of(each)[0]) for each in surveys if each]

    bundled, version = bundled_networks()
    networks = copy.deepcopy(bundled)
    schedule = Schedule(
        *in_epochs(steps, 5),
        _LEARNING_RATE,
        weight_decay=0.01,
        warm_up_steps=steps // 30,
        largest_gradient=2.0,
        bfloat16=has_fast_bfloat16(),
    )
    draw = partial(draw_batch, pool, calibration.later_beams, _BATCH, seed)
    epochs = train_on(networks, schedule, draw, seed)
    list(staged(epochs, schedule.epochs, "Fine-tuning", (0.08, 0.8), progress))

    held_out = (_visit(subject, calibration, measuring) for _ in range(cases))
    errors = [
        [_errors(each, survey, crack, subject.bridge.span_m) for each in (bundled, networks)]
        for survey, crack in staged(held_out, cases, "Measuring both models", (0.8, 1.0), progress)
    ]
    card = Card(
        subject,
        calibration.estimates,
        calibration.notes,
        cases,
        _measures(*np.transpose(errors)),
        version,
        schedule.epochs * schedule.steps,
        seed,
        fastest_device().type,
    )
    return networks, card


def blank_network(subject: GirderSubject) -> tuple[Networks, str]:
    """With the version of the bundled one, from which training starts."""
    return Networks(), bundled_networks()[1]


def _visit(
    subject: GirderSubject, calibration: GirderCalibration, rng: np.random.Generator
) -> tuple[Survey | None, Crack]:
    """A whole simulated inspection with one new crack, and the worst crack that it holds."""
    structure, damping = calibration.later_structure(rng)
    new = Crack(rng.uniform(0.1, 0.9) * subject.bridge.span_m, rng.uniform(10, 90))
    structure = replace(structure, cracks=(*structure.cracks, new))
    direction = int(rng.choice([1, -1]))
    recording = simulate_visit(
        structure, damping, subject.configurations, subject.vehicle, ASBUILT, rng, direction
    )
    worst = max(structure.cracks, key=lambda crack: crack.severity_pct)
    return survey_visit(recording, subject.bridge)[0], worst


def _errors(
    networks: Networks, survey: Survey | None, crack: Crack, span_m: float
) -> tuple[float, float]:
    """In spans and in points. With no usable pass, half the span and the whole severity."""
    if survey is None:
        return 0.5, crack.severity_pct
    estimate = networks.estimate(survey)
    return (
        abs(estimate.location_m - crack.location_m) / span_m,
        abs(estimate.severity_pct - crack.severity_pct),
    )


def _measures(misses: Floats, points: Floats) -> tuple[Measure, ...]:
    """Each is [bundled and trained, case]."""
    near = misses <= _NEAR
    return (
        Measure.share(f"Placed within {_NEAR:.0%} of the span", near[0], near[1]),
        Measure.error("Mean error in severity", "points", points[0], points[1]),
    )
