"""How often automatic modal analysis is right on simulated ambient data, and what it flags.

python tests/benchmarks/modal_accuracy.py [RUNS]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from ambient import DECK, POSITIONS_M, Deck, ambient
from comparing import compare_modes, compare_recordings
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.vehicle import Vehicle
from spanperch_models.modal.identify import identify_modes
from spanperch_models.modal.results import mac
from spanperch_sim.conditions import ASBUILT, FIELD
from spanperch_sim.girder import girder_modes
from spanperch_sim.inspection import draw_damping, simulate_visit

# Far from the seeds that the thresholds were chosen on.
FIRST_SEED = 10_000


def nearest(analysis, frequency_hz):
    mode = min(analysis.modes, key=lambda m: abs(m.frequency_hz - frequency_hz), default=None)
    return mode if mode and abs(mode.frequency_hz / frequency_hz - 1) < 0.03 else None


def ambient_runs(runs, duration_s, method):
    errors, false, analyses = [], 0, []
    truth = list(
        zip(DECK.frequencies_hz, DECK.damping_ratios, DECK.shapes(POSITIONS_M), strict=True)
    )
    for seed in range(FIRST_SEED, FIRST_SEED + runs):
        analyses.append(identify_modes(ambient(duration_s=duration_s, seed=seed), method))
        found = [nearest(analyses[-1], hz) for hz, _, _ in truth]
        false += len(analyses[-1].modes) > sum(mode is not None for mode in found)
        errors.append(
            [
                (
                    m.frequency_hz / hz - 1,
                    m.damping_ratio / damping - 1,
                    1 - mac(m.shape, shape),
                    (m.frequency_hz - hz) / m.frequency_sd_hz,
                )
                if m
                else (1, 1, 1, 99)
                for m, (hz, damping, shape) in zip(found, truth, strict=True)
            ]
        )
    within = np.abs(errors) < (0.005, 0.25, 0.02, 2)
    frequency, damping, shape, _ = within.all(axis=1).sum(axis=0)
    print(
        f"{method}, {runs} of {duration_s} s: every frequency within 0.5% in {frequency}, "
        f"every damping within 25% in {damping}, every MAC over 0.98 in {shape}, no false mode in "
        f"{runs - false}; {within[..., 3].mean():.0%} of frequencies lie within their 2 sd"
    )
    return analyses


def flags(baselines):
    caught = wrongly = 0
    for run, baseline in enumerate(baselines):
        dropped = np.arange(5) == run % 5
        deck = replace(DECK, frequencies_hz=tuple(DECK.frequencies_hz * np.where(dropped, 0.97, 1)))
        change = compare_modes(identify_modes(ambient(deck, seed=2 * FIRST_SEED + run)), baseline)
        hz = DECK.frequencies_hz[run % 5]
        caught += any(m.flagged and abs(m.baseline_hz / hz - 1) < 0.03 for m in change.modes)
        wrongly += compare_modes(baselines[run - 1], baseline).flagged
    print(
        f"Of {len(baselines)}, a 3% drop in one mode is flagged in {caught}; no change, {wrongly}"
    )


def girders(runs, name, conditions):
    errors, false, flagged = [], 0, 0
    for seed in range(FIRST_SEED, FIRST_SEED + runs):
        rng = np.random.default_rng(seed)
        structure, damping = (
            conditions.draw_structure(PAPER_GIRDER, rng),
            draw_damping(conditions, rng),
        )
        visits = [
            simulate_visit(structure, damping, None, Vehicle(), conditions, rng) for _ in "ab"
        ]
        flagged += compare_recordings(*visits).flagged
        analysis, true_hz = identify_modes(visits[0]), girder_modes(structure).frequencies_hz
        found = [nearest(analysis, hz) for hz in true_hz]
        false += len(analysis.modes) > sum(mode is not None for mode in found)
        errors.append(
            [
                abs(m.frequency_hz / hz - 1) if m else np.nan
                for m, hz in zip(found[:5], true_hz, strict=False)
            ]
        )
    print(
        f"{name} girders, {runs}: modes 1 to 5 found in {np.isfinite(errors).sum(axis=0)}, "
        "median error "
        f"{(100 * np.nanmedian(errors, axis=0)).round(2)} %, a false mode in {false}; "
        "two visits to the same "
        f"girder are flagged in {flagged}"
    )


def main():
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    flags(ambient_runs(runs, 600, "ssi"))
    ambient_runs(runs, 1800, "ssi")
    ambient_runs(runs, 600, "fdd")
    noise = [ambient(Deck((), ()), duration_s=120, seed=FIRST_SEED + run) for run in range(runs)]
    print(
        f"Noise alone gives a mode in {sum(bool(identify_modes(r).modes) for r in noise)} of {runs}"
    )
    girders(runs // 2, "field", FIELD)
    girders(runs // 2, "asbuilt", ASBUILT)


if __name__ == "__main__":
    main()
