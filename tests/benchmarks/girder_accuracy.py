"""The tables of docs/girder-accuracy.md, on fresh simulated cases.

python tests/benchmarks/girder_accuracy.py [--cases 200] [--seed 3] [--workers 2] [--only WORD]

WORD is a row's name or a part of one, or `zones`, `even`, `spoilt`, `decks` or `reference`.
"""

import argparse
import json
import sys
import time
import zlib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from spanperch_core.crack import Crack, compliance_of, decay_length, severity_pct_of
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.vehicle import Vehicle
from spanperch_models.analysis import analyze
from spanperch_sim.conditions import ASBUILT, FIELD, IDEAL, WEATHERED, Conditions
from spanperch_sim.inspection import draw_damping, simulate_visit
from spanperch_sim.population import TWO_AXLES, draw_configurations, draw_girder

sys.path.insert(0, str(Path(__file__).parents[1]))
from spoilers import SPOILERS


@dataclass(frozen=True)
class Row:
    conditions: Conditions
    severities_pct: tuple = (10, 90)
    cracks: int = 1
    baseline: bool = False
    any_span: bool = False
    surfacing: float = 0.0
    has_target: bool = True  # other rows get half as many cases


ROWS = {
    "`ideal`": Row(IDEAL),
    "`field`": Row(FIELD),
    "`field`, other spans and spacings, 30% or more": Row(FIELD, (30, 90), any_span=True),
    "`field`, two cracks of 30–70%": Row(FIELD, (30, 70), cracks=2),
    "`field`, perches 10 cm off": Row(replace(FIELD, position_sd_m=0.1), has_target=False),
    "`field`, perches 25 cm off": Row(replace(FIELD, position_sd_m=0.25), has_target=False),
    "`asbuilt`, baseline": Row(ASBUILT, baseline=True),
    "`asbuilt`, baseline, 10% more surfacing": Row(
        ASBUILT, baseline=True, surfacing=0.1, has_target=False
    ),
    "`asbuilt`, first visit, 50% or more": Row(ASBUILT, (50, 90)),
    "`weathered`, baseline": Row(WEATHERED, baseline=True, has_target=False),
    "`weathered`, first visit, 50% or more": Row(WEATHERED, (50, 90), has_target=False),
}
LIMIT_ROWS = ("`field`", "`asbuilt`, baseline", "`asbuilt`, first visit, 50% or more")


class Site:
    """One random bridge, which can be visited with any cracks."""

    def __init__(self, row, *seed):
        self.row, self.rng = (
            row,
            np.random.default_rng([zlib.crc32(repr(s).encode()) for s in seed]),
        )
        girder = draw_girder(self.rng) if row.any_span else PAPER_GIRDER
        self.span_m = girder.span_m
        self.plan = draw_configurations(self.span_m, self.rng) if row.any_span else None
        self.vehicle = TWO_AXLES if row.conditions.spread_load else Vehicle()
        self.structure = row.conditions.draw_structure(girder, self.rng)
        self.damping = draw_damping(row.conditions, self.rng)
        self.baseline = self.visit(()) if row.baseline else None
        modulus = self.structure.modulus_factor * self.rng.uniform(0.95, 1.05)
        self.structure = replace(self.structure, modulus_factor=modulus, surfacing=row.surfacing)

    def draw_cracks(self):
        while True:
            places = self.rng.uniform(0.1, 0.9, self.row.cracks)
            if np.all(np.abs(np.diff(places)) >= 0.2):
                sizes = self.rng.uniform(*self.row.severities_pct, self.row.cracks)
                return tuple(map(Crack, places * self.span_m, sizes, strict=True))

    def visit(self, cracks):
        damping = self.damping * self.rng.uniform(0.9, 1.1, len(self.damping))
        structure = replace(self.structure, cracks=cracks)
        direction = int(self.rng.choice([1, -1]))
        return simulate_visit(
            structure, damping, self.plan, self.vehicle, self.row.conditions, self.rng, direction
        )

    def finding(self, cracks):
        return analyze(self.visit(cracks), self.baseline)


def errors(finding, cracks, span_m):
    """For each crack: metres off on a 10 m scale, points off, and whether the intervals hold it."""
    found = finding.cracks[: len(cracks)]
    for crack in cracks:
        if not found:
            yield 5.0, crack.severity_pct, np.nan, np.nan
            continue
        near = min(found, key=lambda each: abs(each.location_m - crack.location_m))
        off_m = abs(near.location_m - crack.location_m) * 10 / span_m
        if len(found) < len(cracks) and off_m > 1:
            yield 5.0, crack.severity_pct, np.nan, np.nan
            continue
        yield (
            off_m,
            abs(near.severity_pct - crack.severity_pct),
            any(low <= crack.location_m <= high for low, high in near.location_90_m),
            near.severity_90_pct[0] <= round(crack.severity_pct, 1) <= near.severity_90_pct[1],
        )


def one_case(name, seed, index):
    site = Site(ROWS[name], name, seed, index)
    cracks = site.draw_cracks()
    recording = site.visit(cracks)
    started = time.process_time()
    finding = analyze(recording, site.baseline)
    result = {"seconds": time.process_time() - started, "extra": len(finding.cracks) > len(cracks)}
    result["errors"] = list(errors(finding, cracks, site.span_m))
    guess, crack = finding.evidence.wavenet, cracks[0]
    result["networks"] = (5.0, crack.severity_pct)
    if guess:
        off_m = abs(guess.location_m - crack.location_m) * 10 / site.span_m
        result["networks"] = off_m, abs(guess.severity_pct - crack.severity_pct)
    intact = site.finding(())
    result["intact"] = intact.verdict
    limit = intact.evidence.new_damage_limit_pct or intact.evidence.detection_limit_pct
    if name in LIMIT_ROWS and limit:
        limit_pct = min(np.interp(crack.location_m, limit.positions_m, limit.values), 95)
        above_pct = site.rng.uniform(limit_pct, max(limit_pct, 90))
        result["limit"] = limit_pct
        result["at limit"] = site.finding((replace(crack, severity_pct=limit_pct),)).verdict
        result["above limit"] = site.finding((replace(crack, severity_pct=above_pct),)).verdict
    return result


def even_case(loss_pct, seed, index):
    """The season moves the modulus too, and no temperature is noted."""
    site = Site(ROWS["`asbuilt`, baseline"], "even", loss_pct, seed, index)
    modulus = site.structure.modulus_factor * (1 - loss_pct / 100)
    site.structure = replace(site.structure, modulus_factor=modulus)
    finding = site.finding(())
    return finding.verdict, finding.even_loss_pct or np.nan, len(finding.cracks)


def zone_case(_, seed, index):
    """Whether it is one loss in place, its error over the true length, and the sound verdict."""
    site = Site(Row(ASBUILT), "zone", seed, index)
    length_m = site.rng.uniform(1, 4)
    zone = Crack(site.rng.uniform(2, 8), site.rng.uniform(30, 80), length_m)
    found, sound = site.finding((zone,)).cracks, site.finding(()).verdict
    if len(found) != 1 or abs(found[0].location_m - zone.location_m) > 1:
        return False, np.nan, np.nan, sound
    ratio = (found[0].length_m or 2 * decay_length(PAPER_GIRDER.depth_m)) / length_m
    percents = np.array([found[0].severity_pct, *found[0].severity_90_pct])
    middle, low, high = severity_pct_of(ratio * compliance_of(percents))
    return True, abs(middle - zone.severity_pct), low <= zone.severity_pct <= high, sound


def spoilt_case(name, seed, index):
    site = Site(Row(FIELD, (25, 90)), name, seed, index)
    cracks = site.draw_cracks() if index % 3 else ()
    spoil, kinds = SPOILERS[name]
    finding = analyze(spoil(site.visit(cracks), site.rng))
    return judged(finding, cracks), any(fault.kind in kinds for fault in finding.pass_faults)


def deck_case(name, seed, index):
    from opensees_decks import DECKS

    site = Site(Row(FIELD, (25, 90)), name, seed, index)
    cracks = site.draw_cracks() if index % 3 else ()
    return judged(analyze(DECKS[name](cracks, site.rng)), cracks)


def judged(finding, cracks):
    """A crack is right within 0.5 m and 5 points of its intervals, or under the stated limit."""
    if finding.verdict == "inconclusive":
        return "inconclusive"
    if cracks and finding.verdict == "intact":
        limit = finding.evidence.detection_limit_pct
        limit_pct = np.interp(cracks[0].location_m, limit.positions_m, limit.values)
        return "right" if cracks[0].severity_pct < limit_pct else "wrong"
    if not cracks:
        return "wrong" if finding.damage else "right"
    (crack,), found = cracks, finding.damage[0]
    placed = any(low - 0.5 <= crack.location_m <= high + 0.5 for low, high in found.location_90_m)
    sized = found.severity_90_pct[0] - 5 <= crack.severity_pct <= found.severity_90_pct[1] + 5
    return "right" if placed and sized and len(finding.damage) == 1 else "wrong"


def table(*header):
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))


def line(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def share(results, key, value):
    return f"{np.mean([each[key] == value for each in results if key in each]):.1%}"


def print_accuracy(rows):
    table(
        "Conditions",
        "Within 5% of span",
        "P95, m",
        "Severity MAE",
        "False alarms",
        "Intact as `intact`",
        "Extra crack",
        "Intervals hold: place, severity",
        "CPU s: median, worst",
    )
    results_by_row = []
    for name, results in rows:
        results_by_row.append((name, results))
        each = np.array([result["errors"] for result in results], float)  # [case, crack, measure]
        seconds = [result["seconds"] for result in results]
        line(
            name,
            f"{(each[..., 0] <= 0.5).all(axis=1).mean():.1%}",
            f"{np.quantile(each[..., 0], 0.95):.2f}",
            f"{each[..., 1].mean():.2f}",
            share(results, "intact", "damaged"),
            share(results, "intact", "intact"),
            share(results, "extra", True),
            "{:.0%}, {:.0%}".format(*np.nanmean(each[..., 2:], axis=(0, 1))),
            f"{np.median(seconds):.2f}, {max(seconds):.2f}",
        )
    table("WaveNets alone", "Within 5% of span", "P95, m", "Severity MAE")
    for name, results in results_by_row:
        off_m, points = np.array([result["networks"] for result in results]).T
        if ROWS[name].cracks == 1 and not ROWS[name].baseline:
            line(
                name,
                f"{(off_m <= 0.5).mean():.1%}",
                f"{np.quantile(off_m, 0.95):.2f}",
                f"{points.mean():.2f}",
            )
    table("Conditions", "Median limit", "Found at the limit", "`intact` above the limit")
    for name, results in results_by_row:
        if name in LIMIT_ROWS:
            limit_pct = np.median([each["limit"] for each in results if "limit" in each])
            found, missed = (
                share(results, "at limit", "damaged"),
                share(results, "above limit", "intact"),
            )
            line(name.removesuffix(", 50% or more"), f"{limit_pct:.0f}%", found, missed)


def print_reference(folder):
    table("File", "Truth", "Finding", "WaveNets")
    for name, truth in json.loads((folder / "truth.json").read_text()).items():
        if "cracks" not in truth:
            continue
        baseline = read_recording(folder / truth["baseline"]) if "baseline" in truth else None
        finding = analyze(read_recording(folder / name), baseline)
        found = ", ".join(f"{d.severity_pct}% at {d.location_m} m" for d in finding.damage)
        planted = ", ".join(
            "{severity_pct}% at {location_m} m".format(**c) for c in truth["cracks"]
        )
        guess = (
            f"{finding.evidence.wavenet.severity_pct}% at {finding.evidence.wavenet.location_m} m"
        )
        line(
            name.removesuffix(".h5"),
            planted or "intact",
            found or finding.verdict,
            guess if planted else "",
        )


def warm_up():
    torch.set_num_threads(1)
    Site(ROWS["`asbuilt`, baseline"], "warm").finding(())


def main():
    parser = argparse.ArgumentParser()
    for name, default in (("cases", 200), ("seed", 3), ("workers", 2), ("only", "")):
        parser.add_argument(f"--{name}", type=type(default), default=default)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.workers, initializer=warm_up) as pool:

        def run(case, name, count):
            return list(pool.map(partial(case, name, options.seed), range(count)))

        print_accuracy(
            (n, run(one_case, n, options.cases // (1 if ROWS[n].has_target else 2)))
            for n in ([options.only] if options.only in ROWS else ROWS)
            if options.only in n
        )
        if options.only in "zones":
            located, points, held, sound = zip(*run(zone_case, "", options.cases), strict=True)
            table("Zones located", "Severity MAE", "Interval holds", "False alarms")
            cells = np.mean(located), np.nanmean(held), sound.count("damaged") / len(sound)
            line(f"{cells[0]:.1%}", f"{np.nanmean(points):.1f}", *(f"{x:.1%}" for x in cells[1:]))
        table("Even loss", "`damaged`", "`inconclusive`", "`intact`", "MAE", "With a false crack")
        for loss_pct in (10, 15, 25, 50) if options.only in "even" else ():
            cases = run(even_case, loss_pct, max(options.cases // 5, 1))
            verdicts, found_pct, cracks = zip(*cases, strict=True)
            counts = map(verdicts.count, ("damaged", "inconclusive", "intact"))
            error = np.nanmean(np.abs(np.subtract(found_pct, loss_pct)))
            line(f"{loss_pct}%", *counts, f"{error:.1f}", np.count_nonzero(cracks))
        table("Spoilt by", "Fault named", "Right", "Inconclusive", "Wrong")
        for name in (name for name in SPOILERS if options.only in f"spoilt {name}"):
            outcomes, named = zip(*run(spoilt_case, name, max(options.cases // 5, 1)), strict=True)
            counts = Counter(outcomes)
            line(name, sum(named), counts["right"], counts["inconclusive"], counts["wrong"])
        table("Deck, described as one girder", "Right", "Inconclusive", "Wrong")
        for name in ("single girder", "two spans", "grillage") if options.only in "decks" else ():
            counts = Counter(run(deck_case, name, max(options.cases // 5, 1)))
            line(name, counts["right"], counts["inconclusive"], counts["wrong"])
    reference = Path(__file__).parents[3] / "shared" / "inspections"
    if reference.is_dir() and options.only in "reference":
        print_reference(reference)


if __name__ == "__main__":
    main()
