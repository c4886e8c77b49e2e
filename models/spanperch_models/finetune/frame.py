"""Fine-tune the pier CNN for one frame, and measure it beside the bundled one."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from spanperch_core.arrays import Flags, Integers
from spanperch_core.frame import pier_points
from spanperch_core.piers import FRAME_RATE_HZ, PIER_STATES
from spanperch_core.recording import Recording
from spanperch_models.finetune.card import Card, Measure
from spanperch_models.finetune.frame_calibration import FrameCalibration
from spanperch_models.finetune.progress import Progress, staged
from spanperch_models.finetune.subject import FrameSubject
from spanperch_models.frame.cnn import PierCnn, band_spectra, bundled_cnn
from spanperch_models.frame.examples import PERIOD, BatchConditions, BatchSimulator, shaken
from spanperch_models.frame.posterior import by_pier
from spanperch_models.frame.segments import segments_of
from spanperch_models.frame.training import train_on
from spanperch_models.networks.training import Schedule, fastest_device, in_epochs
from spanperch_sim.frame_inspection import PAPER, simulate_frame_visit

STEPS = 2000
_CASES = 200
_LEARNING_RATE = 2e-3
_FRAMES_AT_ONCE = 8
_SHAKINGS = 4  # of each frame
_FRAMES_A_STEP = 6  # at four piers and the usual period; costlier frames get fewer
_MOSTLY_INTACT_SHARE, _MOSTLY_INTACT = 0.25, (0.7, 0.2, 0.06, 0.04)
_DAMPING_SD = 0.12
_NEEDED_PCT = 70.0


def fine_tune(
    subject: FrameSubject,
    baseline: Recording | None,
    steps: int | None,
    cases: int | None,
    seed: int,
    progress: Progress,
) -> tuple[PierCnn, Card]:
    steps, cases, piers = steps or STEPS, cases or _CASES, len(subject.bridge.pier_heights_m)
    calibrating, pooling, measuring = np.random.default_rng([seed, 3]).spawn(3)
    progress("Calibrating", 0.0)
    calibration = FrameCalibration.to(baseline, subject.bridge, calibrating)
    bundled, version = bundled_cnn()
    torch.manual_seed(int(pooling.integers(1 << 62)))

    period = PERIOD * math.ceil(1.25 * subject.record_s * FRAME_RATE_HZ / PERIOD)
    cost = max(piers / 4, 1) * period / PERIOD
    count = math.ceil(steps * _FRAMES_A_STEP / cost / _FRAMES_AT_ONCE)
    drawn = (_draw_examples(subject, calibration, period, pooling) for _ in range(count))
    parts = staged(drawn, count, "Simulating records", (0.02, 0.4), progress)
    spectra, combinations = map(torch.cat, zip(*parts, strict=True))

    network = _starting_from(bundled, piers).to(spectra.device)
    network.standardise_on(spectra[:20_000].float())
    schedule = Schedule(*in_epochs(steps, 10), _LEARNING_RATE, 0.2, warm_up_steps=steps // 30)
    epochs = train_on(network, schedule, spectra, combinations, seed)
    list(staged(epochs, schedule.epochs, "Fine-tuning", (0.4, 0.9), progress))

    # The bundled network has no answer at all for another number of piers.
    rivals = [network, bundled] if bundled.piers == piers else [network]
    held_out = (_graded_right(rivals, subject, calibration, measuring) for _ in range(cases))
    right = np.stack([*staged(held_out, cases, "Measuring both models", (0.9, 1.0), progress)], 1)
    measures = tuple(
        Measure.share(name, shares[1] if len(rivals) > 1 else None, shares[0], needed)
        for name, shares, needed in (
            ("Piers graded right", right.mean(axis=2), _NEEDED_PCT),
            ("Visits with every pier right", right.min(axis=2), 0),
        )
    )
    card = Card(
        subject,
        calibration.estimates,
        calibration.notes,
        cases,
        measures,
        version,
        schedule.epochs * schedule.steps,
        seed,
        fastest_device().type,
    )
    return network, card


def blank_network(subject: FrameSubject) -> tuple[PierCnn, str]:
    """With the version of the bundled one, from which training starts."""
    return PierCnn(len(subject.bridge.pier_heights_m)), bundled_cnn()[1]


def _starting_from(bundled: PierCnn, piers: int) -> PierCnn:
    """For another number of piers, only the layers whose shapes do not depend on it carry over."""
    network = PierCnn(piers)
    shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
    fitting = {name: t for name, t in bundled.state_dict().items() if shapes.get(name) == t.shape}
    network.load_state_dict(fitting, strict=False)
    return network


def _draw_examples(
    subject: FrameSubject, calibration: FrameCalibration, period: int, rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """Spectra and their combinations of states. Each pass has a shaking of its own."""
    piers, device = len(subject.bridge.pier_heights_m), fastest_device()
    states = np.array([_draw_states(piers, rng) for _ in range(_FRAMES_AT_ONCE)])
    structures, dampings = zip(*(calibration.later_structure(s, rng) for s in states), strict=True)

    def rarely(share: float, high: float, usual: float) -> Tensor:
        unusual = rng.random(_FRAMES_AT_ONCE) < share
        values = np.where(unusual, rng.uniform(0, high, _FRAMES_AT_ONCE), usual)
        return torch.tensor(values, dtype=torch.float32, device=device)

    damping = torch.tensor(dampings, dtype=torch.float32, device=device)
    given = BatchConditions(
        torch.ones_like(damping), damping, rarely(0.3, 1.1, 0), rarely(0.3, 1.3, 1), _DAMPING_SD
    )
    everyone = torch.arange(_FRAMES_AT_ONCE, device=device)
    transfers = BatchSimulator(device, structures, period).transfers(everyone, given)
    samples, shakings = round(subject.record_s * FRAME_RATE_HZ), []
    for _ in range(math.ceil(_SHAKINGS / (period // samples))):
        by_top: dict[int, Tensor] = {}
        for group in _piers_by_pass(subject):
            tops, bases = (
                shaken(transfers[:, group], given.noise, samples).flatten(0, 1).chunk(2, 1)
            )
            by_top |= zip(group, band_spectra(tops, bases.mean(1)).unbind(1), strict=True)
        shakings.append(torch.stack([by_top[pier] for pier in range(piers)], 1).half())
    combinations = torch.tensor(np.ravel_multi_index(tuple(states.T), (len(PIER_STATES),) * piers))
    labels = combinations.to(device).repeat_interleave(period // samples).repeat(len(shakings))
    return torch.cat(shakings), labels


def _draw_states(piers: int, rng: np.random.Generator) -> Integers:
    chances = _MOSTLY_INTACT if rng.random() < _MOSTLY_INTACT_SHARE else None
    return rng.choice(len(PIER_STATES), piers, p=chances)


def _piers_by_pass(subject: FrameSubject) -> Iterator[list[int]]:
    tops = pier_points(subject.bridge)[: len(subject.bridge.pier_heights_m)]
    for configuration in subject.configurations:
        yield [pier for pier, top in enumerate(tops) if top in configuration.values()]


def _graded_right(
    networks: list[PierCnn],
    subject: FrameSubject,
    calibration: FrameCalibration,
    rng: np.random.Generator,
) -> Flags:
    """[network, pier], on a whole simulated visit."""
    frame = subject.bridge
    states = _draw_states(len(frame.pier_heights_m), rng)
    structure, damping = calibration.later_structure(states, rng)
    conditions = replace(PAPER, damping=(damping, damping), damping_spread=0.2)
    visit = simulate_frame_visit(
        structure, subject.configurations, subject.record_s, conditions, rng
    )
    segments = [segment for one in visit.passes for segment in segments_of(one, frame)[0]]
    joints = [network.joint(segments) for network in networks]
    grades = [states - 1 if joint is None else by_pier(joint).argmax(axis=1) for joint in joints]
    right: Flags = np.array(grades) == states
    return right
