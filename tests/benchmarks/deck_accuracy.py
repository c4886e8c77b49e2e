"""The tables of docs/deck-accuracy.md, on fresh decks whose modes come from OpenSeesPy.

python tests/benchmarks/deck_accuracy.py LOG [--sites 200] [--seed 1] [--workers 2] [--only PART]

PART is `rows`, `mishaps`, `spoilt` or `spans`. Each case is added to LOG, so a run can resume.
"""

import argparse
import json
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from spanperch.kinds.deck.simulation import equivalent_pct
from spanperch_models.analysis import analyze
from spanperch_models.modal.compare import modes_of

sys.path.insert(0, str(Path(__file__).parents[1]))
from strain_energy import damage_index

from deck_cases import FAMILIES, DeckSite, loss_at, modes_found
from deck_mishaps import MISHAPS, SPOILT_DATA, with_spans
from opensees_shell_deck import shell_modes

ROWS = {
    "strong": "Baseline in another season; 30–70% over 2 m",
    "weak": "The same; 15–30%",
    "bearing": "The same; one bearing at 5%",
    "first": "First visit; 50–70%",
    "two": "Two zones of 30–70%, with a baseline: both",
}
SPANS = {"sound, span 2 to 8% wrong": False, "zone of 50 to 70%, span right": True}


def solver(structure):
    return shell_modes(structure, 10 + 8 * len(structure.deck.spans_m)).below(200)


def scored(site, recording, baseline, zones=(), soft_bearings=()):
    deck, started = site.deck, time.process_time()
    finding = analyze(recording, baseline)
    result = {"verdict": finding.verdict, "seconds": time.process_time() - started, "errors": []}
    losses = [loss_at(finding, deck, zone) for zone in zones]
    bearings = {(b.support, deck.line_of(b.offset_m)) for b in finding.evidence.bearings}
    planted = {(each.support, each.line) for each in soft_bearings}
    result["located"] = all(losses) and planted <= bearings
    result["extra"] = bool(set(finding.damage) - set(losses) or bearings - planted)
    result["reason"] = finding.reasons[0] if finding.reasons else ""
    for zone, loss in zip(zones, losses, strict=True):
        if loss:
            low, middle, high = (
                equivalent_pct(each, loss, deck, zone)
                for each in (loss.severity_90_pct[0], loss.severity_pct, loss.severity_90_pct[1])
            )
            held = any(a <= zone.location_m <= b for a, b in loss.location_90_m)
            result["errors"].append(
                (middle - zone.severity_pct, held, low <= zone.severity_pct <= high)
            )
    limit = finding.evidence.new_damage_limit_pct or finding.evidence.detection_limit_pct
    if limit:
        result["limit"] = float(np.median(limit.values))
        result["above limit"] = any(
            z.severity_pct > np.interp(z.location_m, limit.positions_m, limit.values[z.line - 1])
            for z in zones
        )
    return result


def site_case(seed, index):
    family, truck = FAMILIES[index % len(FAMILIES)], index // len(FAMILIES) % 2
    site = DeckSite(family, truck, seed, index, solver=solver)
    deck, (baseline, truth) = site.deck, site.visit()
    result = {"family": family, "truck": truck, "spans": len(deck.spans_m)}
    result["first sound"] = scored(site, baseline, None)
    result["modes"] = [modes_found(modes_of(baseline), truth)]
    while True:
        pair = site.draw_zone(30, 70), site.draw_zone(30, 70)
        if abs(pair[0].location_m - pair[1].location_m) > 0.2 * max(deck.spans_m):
            break
    for row, planted in {
        "sound": {},
        "strong": {"zones": (site.draw_zone(30, 70),)},
        "weak": {"zones": (site.draw_zone(15, 30),)},
        "bearing": {"soft_bearings": (site.draw_bearing(),)},
        "first": {"zones": (site.draw_zone(50, 70),)},
        "two": {"zones": pair},
    }.items():
        recording, truth = site.visit(**planted)
        result[row] = scored(site, recording, None if row == "first" else baseline, **planted)
        result["modes"].append(modes_found(modes_of(recording), truth))
        if row in ("sound", "strong", "weak"):
            score, line, along_m = damage_index(deck, modes_of(recording), modes_of(baseline))
            reach_m = deck.spans_m[deck.span_of(along_m) - 1] / 10
            zones = planted.get("zones", ())
            right = any(z.line == line and abs(z.location_m - along_m) < reach_m for z in zones)
            result[row]["peer"] = score, right
    return result


def mishap_case(seed, index, name):
    family = ("prestressed", "tee", "boxes")[index % 3]
    site = DeckSite(
        family, name in SPOILT_DATA or index // 3 % 2 == 0, seed, index, name, solver=solver
    )
    zones = (site.draw_zone(45, 70),) * (index % 2)
    result = scored(site, *(MISHAPS | SPOILT_DATA)[name](site, zones), zones)
    if result["verdict"] == "inconclusive":
        return {"outcome": "inconclusive", "reason": result["reason"]}
    is_right = result["located"] and not result["extra"]
    if result["verdict"] == "intact" and zones and not result["above limit"]:
        return {"outcome": "under the stated limit"}
    if name.startswith("girders no longer") and "whole deck has lost" in result["reason"]:
        is_right = True
    return {"outcome": "right" if is_right else f"wrong ({result['verdict']})", **result}


def span_case(seed, index, name):
    """A first visit. Half are to slabs, where a wrong span is likeliest to pass for damage."""
    family = ("slab", "tee", "slab", "prestressed")[index % 4]
    site = DeckSite(family, index // 4 % 2 == 0, seed, index, "spans", solver=solver)
    zones = (site.draw_zone(50, 70),) * SPANS[name]
    factor = 1 if zones else 1 + site.rng.choice([-1, 1]) * site.rng.uniform(0.02, 0.08)
    finding = analyze(with_spans(site.visit(zones=zones)[0], factor))
    is_named = any("fit a deck of about" in reason for reason in finding.reasons)
    return {"outcome": "span named" if is_named else finding.verdict}


def run(job):
    if len(job) == 2:
        return job, site_case(*job)
    return job, (span_case if job[2] in SPANS else mishap_case)(*job)


def share(flags):
    flags = list(flags)
    return f"{np.mean(flags):.0%}" if flags else "–"


def print_rows(sites):
    print(f"\n{len(sites)} sites\n| Conditions | Located | Inconclusive | Error | Other damage |")
    for row, words in ROWS.items():
        cases = [site[row] for site in sites]
        errors = [abs(error[0]) for case in cases for error in case["errors"]]
        cells = (
            share(case["located"] for case in cases),
            share(case["verdict"] == "inconclusive" for case in cases),
            f"{np.mean(errors):.1f}" if errors else "–",
            share(case["extra"] for case in cases),
        )
        print(f"| {words} | {' | '.join(cells)} |")
    for row in ("sound", "first sound"):
        print(row, Counter(site[row]["verdict"] for site in sites))
    cases = [site[row] for site in sites for row in ROWS]
    errors = [error for case in cases for error in case["errors"]]
    print(
        "intervals hold: location",
        share(e[1] for e in errors),
        "severity",
        share(e[2] for e in errors),
    )
    print("above the stated limit", Counter(c["verdict"] for c in cases if c.get("above limit")))
    threshold = max(site["sound"]["peer"][0] for site in sites)
    for row in ("strong", "weak"):
        peers = [site[row]["peer"] for site in sites]
        located = share(right and score > threshold for score, right in peers)
        print(
            f"strain energy, {row}: {located} with no false alarm,",
            share(r for _, r in peers),
            "with any",
        )
    groups = defaultdict(list)
    for site in sites:
        for name in ("all", site["family"], ("traffic", "truck")[site["truck"]]):
            groups[name].append(site)
    for name, some in groups.items():
        modes = np.array([visit for site in some for visit in site["modes"]])
        cells = [f"{modes[:, 0].mean() / 6:.0%}", share(modes[:, 1])]
        cells += [share(site[row]["located"] for site in some) for row in ROWS]
        cells.append(f"{np.median([s['sound'].get('limit', 100) for s in some]):.0f}%")
        print(f"| {name} | {' | '.join(cells)} |")
    for spans in sorted({site["spans"] for site in sites}):
        seconds = [s[row]["seconds"] for s in sites for row in ROWS if s["spans"] == spans]
        print(
            f"{spans} span(s): median, 95%, most",
            np.percentile(seconds, [50, 95, 100]).round(1),
            "s",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--sites", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--only", choices=("rows", "mishaps", "spoilt", "spans"), default="rows")
    given = parser.parse_args()
    names = {
        "rows": [()],
        "mishaps": zip(MISHAPS, strict=True),
        "spoilt": zip(SPOILT_DATA, strict=True),
        "spans": zip(SPANS, strict=True),
    }[given.only]
    names = list(names)
    jobs = [(given.seed, index, *name) for index in range(given.sites) for name in names]
    lines = given.log.read_text().splitlines() if given.log.exists() else []
    done = {tuple(job): result for job, result in map(json.loads, lines)}
    with ProcessPoolExecutor(given.workers) as pool, given.log.open("a") as log:
        for job, result in pool.map(run, [job for job in jobs if job not in done]):
            done[job] = result
            print(
                json.dumps((job, result), default=lambda value: value.item()), file=log, flush=True
            )
    if given.only == "rows":
        return print_rows([done[job] for job in jobs])
    for (name,) in names:
        print(name, dict(Counter(done[job]["outcome"] for job in jobs if job[2] == name)))


if __name__ == "__main__":
    main()
