"""A whole girder finding, beside the inference alone of the paper's two networks."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

from spanperch import api
from spanperch_core.girder import PAPER_GIRDER
from spanperch_sim.population import TWO_AXLES
from speed.in_window import in_window, once_open, verdict
from speed.results import Growth, Race
from speed.timing import command, cost, race, start_up_s
from speed.wavenets import Visit, paper_inference, visits

TITLE = "A whole finding, beside the paper's two networks"
TARGET = 0.1


def beside(visit, baseline=None):
    def analyze():
        # Copies, because a recording's modes are remembered.
        return api.analyze(replace(visit.recording), baseline and replace(baseline))

    (ours_s, finding), (theirs_s, _) = race(analyze, paper_inference(visit.points), rounds=2)
    answers = visit.judge([crack.location_m for crack in finding.damage])
    if finding.verdict == "inconclusive":
        answers = f"{answers[0]}, and said `inconclusive`", True
    return Race(visit.name, "API", ours_s, theirs_s, TARGET, *answers)


def with_baseline(name, crack, seed):
    built = {"vehicle": TWO_AXLES, "conditions": api.CONDITIONS["asbuilt"], "seed": seed}
    visit = Visit.simulate(name, PAPER_GIRDER, crack, None, **built)
    return beside(replace(visit, name=f"{visit.name}, with a baseline"), api.simulate(**built))


def measure(seed):
    usual, large, _ = every = list(visits(seed))
    results = [beside(visit) for visit in every]
    yield from results
    yield with_baseline("", usual.crack, 0)
    yield with_baseline("Fresh seed: ", usual.crack, seed)
    ratio = len(large.recording.passes) / len(usual.recording.passes)
    costs = [
        cost(lambda visit=visit: api.analyze(visit.recording), result.ours_s)
        for visit, result in zip((usual, large), results, strict=False)
    ]
    yield Growth("A girder finding", ratio, *costs)

    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "usual.h5"), Path(folder, "large.h5")
        for visit, path in zip((usual, large), paths, strict=True):
            # Named, or the window would have made ready for this very girder.
            named = replace(visit.recording.bridge, identity="Benchmark")
            api.save(replace(visit.recording, bridge=named), path)
        (small, printed), (big, _) = (command("analyze", path, "--json") for path in paths)
        shown, shown_m = in_window(verdict, paths[0])
        _, (open_s, open_m) = in_window(once_open, "verdict", paths[0])
    yield Race(usual.name, "Open window", open_s, results[0].theirs_s, TARGET, *usual.judge(open_m))
    yield Growth("`spanperch analyze`", ratio, small, big)
    theirs_s = start_up_s("torch") + results[0].theirs_s
    printed_m = [crack["location_m"] for crack in json.loads(printed)["damage"]]
    for through, used, places_m in (("Command", small, printed_m), ("Window", shown, shown_m)):
        yield Race(usual.name, through, used.cpu_s, theirs_s, TARGET, *usual.judge(places_m))
