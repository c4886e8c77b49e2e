"""The figures of docs/load-test.md.

python tests/benchmarks/load_test_accuracy.py [--decks 100] [--seed 1] [--shells] [--faults]
"""

import argparse
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
from deck_cases import FAMILIES
from load_tests import integrated_twice_mm, simulated_test
from spanperch_core.vehicle import Vehicle
from spanperch_models.load_test.analysis import load_test
from spanperch_sim.deck import SoftBearing, Zone
from spanperch_sim.deck_inspection import audible_modes


def deflections(test):
    return np.array([[each.value for each in lane.deflections_mm] for lane in test.lanes])


def scores(index, seed, shells):
    family, solver = FAMILIES[index % len(FAMILIES)], audible_modes
    if shells:
        from opensees_shell_deck import shell_modes

        def solver(structure):
            return shell_modes(structure, 12 + 10 * len(structure.deck.spans_m)).below(180)

    recording, truth = simulated_test(family, seed, index, solver=solver)
    began = time.perf_counter()
    test = load_test(recording)
    row = {"seconds": time.perf_counter() - began, "odd girders": bool(test.odd_girders)}
    row["runs set aside"] = np.mean([bool(run.set_aside) for run in test.runs])
    row["refused"] = any(lane.refusal for lane in test.lanes)
    if row["refused"]:
        return family, row
    true = np.array([truth.static_mm[lane.offset_m] for lane in test.lanes])
    plain = np.array([integrated_twice_mm(recording, truth, lane.offset_m) for lane in test.lanes])
    row["error"] = np.abs(deflections(test) - true).mean() / true.max()
    row["plain error"] = np.abs(plain - true).mean() / true.max()
    shares = true / true.sum(axis=1, keepdims=True)
    for name, wanted in (("deflections_mm", true), ("shares", shares)):
        low, value, high = np.array(
            [[(x.low, x.value, x.high) for x in getattr(lane, name)] for lane in test.lanes]
        ).transpose(2, 0, 1)
        row[f"{name} held"] = ((low <= wanted + 1e-9) & (wanted <= high + 1e-9)).mean()
    row["worst share"] = np.abs(value - shares).max()
    pairs = [(r.dynamic_allowance, truth.allowances[r.pass_name]) for r in test.runs if r.traces]
    row["allowance error"] = np.mean([abs(x.value - true) for x, true in pairs])
    row["allowance within 0.05"] = np.mean([abs(x.value - true) < 0.05 for x, true in pairs])
    row["allowance held"] = np.mean([x.low <= true <= x.high for x, true in pairs])
    row["frequency given"] = bool(test.frequency_hz)
    if test.frequency_hz:  # the first bending and torsion modes may come in either order
        row["frequency error"] = np.abs(
            test.frequency_hz.value / truth.frequencies_hz[:2] - 1
        ).min()
    deck, factor = recording.bridge, (0.7, 1.3)[index % 2]
    moduli = {n: factor * getattr(deck, n) for n in ("slab_modulus_pa", "girder_modulus_pa")}
    wrong = load_test(replace(recording, bridge=replace(deck, **moduli)))
    row["moved by wrong drawings"] = (
        np.abs(deflections(wrong) - deflections(test)).max() / true.max()
    )
    return family, row


def faults(index, seed, shells):
    family, rng = FAMILIES[index % len(FAMILIES)], np.random.default_rng([seed, index])
    row = {}

    def other(vehicle, deck, ours):
        entry_s = ours.entry_s + rng.uniform(-0.7, 0.7) * deck.crossing_s(ours.vehicle)
        lane = deck.lanes_m[-1]
        return [replace(ours, vehicle=vehicle, lane_m=lane, direction=-1, entry_s=max(entry_s, 0))]

    for name, masses_kg in (("a lorry", (4000.0, 6000.0)), ("a car", (850.0, 650.0))):
        vehicle = Vehicle(masses_kg, (0.0, 3.0), 15.0)
        recording, truth = simulated_test(family, seed, index, others={2: partial(other, vehicle)})
        test = load_test(recording)
        true = np.array([truth.static_mm[lane.offset_m] for lane in test.lanes])
        row[f"{name}: set aside"] = bool(test.runs[2].set_aside)
        row[f"{name}: error"] = np.abs(deflections(test) - true).mean() / true.max()
    deck, line = recording.bridge, int(rng.integers(1, 5))
    planted = {
        "half a girder's stiffness": {"zones": (Zone(line, deck.length_m / 2, deck.length_m, 50),)},
        "85% of a girder's": {"zones": (Zone(line, deck.length_m / 2, deck.length_m, 85),)},
        "a lost bearing": {"soft_bearings": (SoftBearing(2, line, 1),)},
    }
    for name, changes in planted.items():
        later, truth = simulated_test(family, seed, index, **changes)
        test = load_test(later)
        true = np.array([truth.static_mm[lane.offset_m] for lane in test.lanes])
        row[f"{name}: error"] = np.abs(deflections(test) - true).mean() / true.max()
        row[f"{name}: named"] = test.odd_girders == (line,)
        row[f"{name}: another named"] = bool(set(test.odd_girders) - {line})
        row[f"{name}: warned with a last test"] = bool(load_test(later, recording).warnings)
    return family, row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decks", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--shells", action="store_true", help="take the truth from OpenSeesPy")
    parser.add_argument("--faults", action="store_true", help="other traffic, and damage")
    given, columns = parser.parse_args(), defaultdict(lambda: defaultdict(list))
    job = partial(faults if given.faults else scores, seed=given.seed, shells=given.shells)
    with ProcessPoolExecutor(given.workers) as pool:
        for family, row in pool.map(job, range(given.decks)):
            for name, value in row.items():
                columns[name][family].append(float(value))
    print(f"{'':52}   mean    90%  worst  ", *(f"{each[:6]:>6}" for each in FAMILIES))
    for name, by_family in columns.items():
        every = np.concatenate([*by_family.values()])
        figures = every.mean(), np.quantile(every, 0.9), every.max()
        means = (f"{np.mean(by_family[each] or np.nan):6.3f}" for each in FAMILIES)
        print(f"{name:52}", *(f"{each:6.3f}" for each in figures), " ", *means)
