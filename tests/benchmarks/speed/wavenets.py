"""Our location and severity WaveNets, beside the two networks of the girder paper's table 1.

Ours are charged for making their input from the visit's modes. The paper's are untrained, which
takes the same time, so only our answer can be checked.
"""

from dataclasses import dataclass

import numpy as np
import torch

from spanperch import api
from spanperch_core.girder import PAPER_GIRDER
from spanperch_models.girder.diagnosis import survey_visit
from spanperch_models.girder.networks import bundled_networks
from spanperch_models.papers.network import PaperNetwork
from spanperch_models.papers.recipes import LOCATION, SEVERITY
from spanperch_sim.population import draw_configurations, draw_girder
from speed.results import Growth, Race
from speed.timing import cost, race

TITLE = "WaveNet inference, beside the paper's two networks"
TARGET = 10


@dataclass(frozen=True)
class Visit:
    name: str
    recording: api.Recording
    crack: api.Crack

    @classmethod
    def simulate(cls, prefix, girder, crack, configurations, **options):
        recording = api.simulate(girder, [crack], configurations, **options)
        return cls(f"{prefix}{girder.span_m:g} m, {len(recording.passes)} passes", recording, crack)

    @property
    def points(self):
        return len({c.position_m for one in self.recording.passes for c in one.channels})

    def judge(self, places_m):
        """Words for an answer, and whether it is within a twentieth of the span.

        A mirror image counts: how often the side is right is for the accuracy benchmark to say.
        """
        span_m, planted_m = self.recording.bridge.span_m, self.crack.location_m
        found = " and ".join(f"{x:.2f} m" for x in places_m) or "nothing"
        near = [
            abs(x - true) < span_m / 20
            for x in places_m
            for true in (planted_m, span_m - planted_m)
        ]
        return f"Planted at {planted_m:.2f} m; found {found}", any(near)


def visits(seed):
    """A usual visit, one with ten times its passes, and a fresh one."""
    for spacing_m in (1, 0.125):
        plan = api.plan(10, spacing_m).configurations
        yield Visit.simulate("", PAPER_GIRDER, api.Crack(3.3, 45), plan)
    rng = np.random.default_rng(seed)
    girder = draw_girder(rng)
    crack = api.Crack(girder.span_m * rng.uniform(0.2, 0.8), rng.uniform(40, 80))
    plan = draw_configurations(girder.span_m, rng)
    yield Visit.simulate("Fresh: ", girder, crack, plan, seed=seed)


def paper_inference(points):
    """A call that runs both networks on one case."""
    networks = [PaperNetwork(recipe, points).eval() for recipe in (LOCATION, SEVERITY)]
    signals = torch.randn(1, points, LOCATION.samples)

    def infer():
        with torch.inference_mode():
            return [network(signals) for network in networks]

    return infer


def beside(visit):
    networks, _ = bundled_networks()
    survey, _ = survey_visit(visit.recording, visit.recording.bridge)
    (ours_s, estimate), (theirs_s, _) = race(
        lambda: networks.estimate(survey), paper_inference(visit.points)
    )
    result = Race(visit.name, "API", ours_s, theirs_s, TARGET, *visit.judge([estimate.location_m]))
    return result, cost(lambda: networks.estimate(survey), ours_s)


def measure(seed):
    usual, large, _ = every = list(visits(seed))
    results, costs = zip(*map(beside, every), strict=True)
    yield from results
    ratio = len(large.recording.passes) / len(usual.recording.passes)
    yield Growth("WaveNet inference", ratio, *costs[:2])
