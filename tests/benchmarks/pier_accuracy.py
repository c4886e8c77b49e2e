"""How often the finding on a frame is right, on fresh simulated records.

python tests/benchmarks/pier_accuracy.py [--records 1200] [--hard-records 300] [--jobs N] [CASE...]
"""

import argparse
import multiprocessing
import sys
import time
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from spanperch_core.frame import PAPER_FRAME, Frame, pier_points
from spanperch_core.frame_plan import plan_frame
from spanperch_core.piers import SCENARIOS, state_losses, state_names
from spanperch_models.analysis import analyze
from spanperch_sim.frame_inspection import FRAME_CONDITIONS, PAPER, simulate_frame_visit

sys.path.insert(0, str(Path(__file__).parents[1]))
import frame_rig as rig

UNSURE = replace(PAPER, modulus_spread=0.05)
AS_BUILT = replace(FRAME_CONDITIONS["asbuilt"], sensor=None)
OTHER_FRAME = Frame((30, 55, 50, 35), (18, 26, 22), 2500, 7, 9, 36e9, 5, 3.5, 33e9)
LONG_FRAME = replace(
    PAPER_FRAME, spans_m=(45, *[80] * 6, 45), pier_heights_m=(26, 34, 42, 48, 45, 38, 30)
)


def swap_tops(recording, rng):
    return rig.swapped(recording, *rng.choice(pier_points(PAPER_FRAME)[:4], 2, replace=False))


def swap_top_and_base(recording, rng):
    return rig.swapped(recording, f"pier{rng.integers(1, 5)}-top", f"pier{rng.integers(1, 5)}-base")


def any_point(rng):
    return str(rng.choice(pier_points(PAPER_FRAME)))


def deafen(recording, rng):
    return rig.deaf(recording, any_point(rng), rng)


def off(rng, least=0.05, most=0.15):
    return 1 + rng.choice([-1, 1]) * rng.uniform(least, most)


def one_of(count, factor, rng):
    return tuple(np.where(np.arange(count) == rng.integers(count), factor, 1.0))


def wrong_height(rng):
    return {"height_factors": one_of(4, off(rng), rng)}


def slightly_wrong_height(rng):
    return {"height_factors": one_of(4, off(rng, 0.005, 0.05), rng)}


def wrong_span(rng):
    return {"span_factors": one_of(5, off(rng), rng)}


def wrong_pier(rng):
    """One pier is thicker or thinner along the bridge."""
    thicknesses = np.array(one_of(4, off(rng), rng))
    return {"pier_inertia_factors": tuple(thicknesses**3), "pier_area_factors": tuple(thicknesses)}


def wrong_section(rng):
    """One figure of the deck's section, or of all the piers', is 10 to 30% off."""
    factor = off(rng, 0.1, 0.3)
    choices = (
        {"pier_inertia_factors": (factor,)},
        {"pier_area_factors": (factor,)},
        {"deck_inertia_factor": factor},
        {"deck_modulus_factor": factor},
        {"deck_mass_factor": factor},
    )
    return choices[rng.integers(len(choices))]


def all_rough(rng):
    def within(share, count):
        return tuple(1 + rng.uniform(-share, share, count))

    return {
        "height_factors": within(0.05, 4),
        "span_factors": within(0.03, 5),
        "pier_inertia_factors": within(0.15, 1),
        "pier_area_factors": within(0.1, 1),
        "deck_inertia_factor": within(0.15, 1)[0],
        "deck_mass_factor": within(0.1, 1)[0],
    }


@dataclass(frozen=True)
class Case:
    """`states` is six, any, intact, or half (intact or any, in turn).

    `really` draws how the frame differs from its description, and `spoil` changes the recording.
    """

    states: str = "half"
    seconds: float = 60
    conditions: object = UNSURE
    frame: Frame = PAPER_FRAME
    drones: int | None = None
    really: object = None
    spoil: object = None


TARGETS = {
    "six-10s": Case("six", 10, PAPER),
    "six-10s-stiffness": Case("six", 10),
    "six-60s": Case("six", 60, PAPER),
    "any-10s": Case("any", 10),
    "any-60s": Case("any"),
    "intact-60s": Case("intact"),
}
HARD = {
    "any-180s": Case("any", 180),
    "5khz": Case(conditions=FRAME_CONDITIONS["field"]),
    "four-drones": Case(drones=4),
    "two-drones": Case(drones=2),
    "quiet-sensors": Case(conditions=replace(UNSURE, noise=0.05)),
    "loud-sensors": Case(conditions=replace(UNSURE, noise=2.0)),
    "concrete": Case(conditions=replace(UNSURE, modulus_spread=0.25, damping=(0.01, 0.06))),
    "other-frame": Case(frame=OTHER_FRAME),
    "shear": Case(conditions=replace(UNSURE, shear=(1.0, 2.0))),
    "footings": Case(conditions=replace(UNSURE, rocking_n_m_rad=(2e10, 2e12))),
    "soft-soil": Case(
        conditions=replace(UNSURE, rocking_n_m_rad=(2e10, 2e11), sway_n_m=(1e9, 1e10))
    ),
    "asbuilt": Case(conditions=AS_BUILT),
    "asbuilt-quiet": Case(conditions=replace(AS_BUILT, noise=0.1)),
    "asbuilt-5khz": Case(conditions=FRAME_CONDITIONS["asbuilt"]),
    "seven-piers": Case(frame=LONG_FRAME),
    "slightly-wrong-height": Case(really=slightly_wrong_height),
    "wrong-height": Case(really=wrong_height),
    "wrong-span": Case(really=wrong_span),
    "wrong-pier": Case(really=wrong_pier),
    "wrong-section": Case(really=wrong_section),
    "all-rough": Case(really=all_rough),
    "asbuilt-wrong-height": Case(conditions=AS_BUILT, really=wrong_height),
    "dead": Case(spoil=deafen),
    "asbuilt-dead": Case(conditions=AS_BUILT, spoil=deafen),
    "reversed": Case(spoil=lambda r, rng: rig.at_points(r, any_point(rng), np.negative)),
    "clock-3ms": Case(spoil=lambda r, rng: rig.delayed(r, any_point(rng), 0.003)),
    "tops-swapped": Case(spoil=swap_tops),
    "tops-swapped-10s": Case(seconds=10, spoil=swap_tops),
    "top-base-swapped": Case(spoil=swap_top_and_base),
    "still-bases": Case(spoil=lambda recording, rng: rig.deaf(recording, "base", rng)),
}
CASES = TARGETS | HARD


def visit(name, seed, index):
    """The piers' states, the frame as it really is, and its recording."""
    case, rng = CASES[name], np.random.default_rng([zlib.crc32(name.encode()), seed, index])
    states = rng.integers(4, size=len(case.frame.pier_heights_m))
    if case.states == "six":
        states = SCENARIOS[index % 6]
    elif case.states == "intact" or (case.states == "half" and index % 2):
        states = states * 0
    truth = state_names(states)
    structure = case.conditions.draw_structure(case.frame, state_losses(case.frame, truth), rng)
    if case.really:
        structure = replace(structure, **case.really(rng))
    configurations = case.drones and plan_frame(case.frame, case.drones).configurations
    recording = simulate_frame_visit(structure, configurations, case.seconds, case.conditions, rng)
    return truth, structure, case.spoil(recording, rng) if case.spoil else recording


def trial(job):
    truth, _, recording = visit(*job)
    began = time.process_time()
    finding = analyze(recording)
    return truth, finding, time.process_time() - began


def summarise(name, outcomes):
    def share(flags):
        flags = list(flags)
        return f"{np.mean(flags):.1%}" if flags else "-"

    truths, findings, seconds = zip(*outcomes, strict=True)
    pairs = list(zip(truths, findings, strict=True))
    sound = [f for truth, f in pairs if set(truth) == {"intact"}]
    hurt = [f for truth, f in pairs if set(truth) != {"intact"}]
    graded = [
        (pier.probability, pier.state == state)
        for truth, f in pairs
        if f.evidence.piers and (name in TARGETS or f.verdict != "inconclusive")
        for pier, state in zip(f.evidence.piers, truth, strict=True)
    ]
    sure = [right for chance, right in graded if chance >= 0.95]
    figures = {
        "all piers": share(tuple(p.state for p in f.evidence.piers or ()) == t for t, f in pairs),
        "CNN's": share(f.evidence.cnn.piers == t for t, f in pairs if f.evidence.cnn),
        "inconclusive": share(f.verdict == "inconclusive" for f in findings),
        "false alarms": share(f.verdict == "damaged" for f in sound),
        "missed": share(f.verdict == "intact" for f in hurt),
        "sure but wrong": f"{sure.count(False)} of {len(sure)}",
        "faulted": share(bool(f.pass_faults) for f in findings),
        "CPU s": f"{np.median(seconds):.2f} (99%: {np.quantile(seconds, 0.99):.2f})",
    }
    if CASES[name].states == "six":
        figures["scenario"] = share(
            f.evidence.scenario == k % 6 + 1 for k, f in enumerate(findings)
        )
        figures["CNN's scenario"] = share(
            f.evidence.cnn.scenario == k % 6 + 1 for k, f in enumerate(findings) if f.evidence.cnn
        )
    print(f"{name} ({len(pairs)}): " + ", ".join(f"{k} {v}" for k, v in figures.items()))
    if name in TARGETS and CASES[name].states == "any":
        chances, right = np.array(graded).T
        for low, high in ((0, 0.6), (0.6, 0.8), (0.8, 0.95), (0.95, 0.99), (0.99, 2)):
            if (inside := (chances >= low) & (chances < high)).any():
                said, seen = chances[inside].mean(), right[inside].mean()
                print(f"  said {said:.1%}, right {seen:.1%} of {inside.sum()} piers")
    sys.stdout.flush()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--records", type=int, default=1200)
    parser.add_argument("--hard-records", type=int, default=300)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with multiprocessing.get_context("spawn").Pool(arguments.jobs) as pool:
        for name in arguments.cases or CASES:
            count = arguments.records if name in TARGETS else arguments.hard_records
            summarise(name, pool.map(trial, [(name, arguments.seed, k) for k in range(count)], 4))


if __name__ == "__main__":
    main()
