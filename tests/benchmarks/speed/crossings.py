"""Crossings simulated, beside OpenSeesPy at equal accuracy.

Errors are rms, at the first pass's perches, against our solver refined far beyond its defaults.
OpenSeesPy's own convergence to that reference is the check on it. It simulates one crossing, and
is charged that much for each.
"""

import math
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.signal import butter, sosfiltfilt

from spanperch import api
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.recording import SAMPLE_RATE_HZ
from spanperch_models.modal.segments import MAX_FREQUENCY_HZ
from spanperch_sim.conditions import FIELD
from spanperch_sim.crossing import modal_responses
from spanperch_sim.girder import GirderStructure, girder_modes
from spanperch_sim.inspection import draw_crossings, simulate_visit
from spanperch_sim.population import TWO_AXLES
from speed import opensees_crossing
from speed.results import Growth, Race
from speed.timing import command, cost, race, start_up_s, timed

TITLE = "Crossings simulated, beside OpenSeesPy"
TARGET = 100
NO_SENSORS = replace(FIELD, sensor=None, position_sd_m=0.0)
FINE_HZ = 20_000.0
DAMPING = 0.02  # of modes 1 and 5
DISPLACEMENT, ACCELERATION = 0, 2
PATIENCE = 2 * TARGET  # the peer is not refined past this many times our time


class Contest:
    def __init__(self, structure, vehicle, seed):
        self.structure, self.vehicle, self.seed = structure, vehicle, seed
        self.fine_modes = girder_modes(structure, 25, 240)
        omega = 2 * np.pi * self.fine_modes.frequencies_hz
        self.rayleigh = 2 * DAMPING / (omega[0] + omega[4]) * np.array([omega[0] * omega[4], 1])
        self.damping = (self.rayleigh[0] / omega + self.rayleigh[1] * omega) / 2
        span_m = structure.girder.span_m
        self.plan = api.plan(span_m, span_m / 10).configurations
        self.perches_m = np.array([x for _, x in sorted(self.plan[0].items())])
        rng = np.random.default_rng(seed)
        (self.crossing,) = draw_crossings(structure, self.damping[:10], 1, vehicle, NO_SENSORS, rng)
        self.entering = opensees_crossing.run_up(self.crossing)

    def visit(self, plan):
        rng = np.random.default_rng(self.seed)
        return simulate_visit(
            self.structure, self.damping[:10], plan, self.vehicle, NO_SENSORS, rng
        )

    def seen(self, times_s, values):
        """On one time base, and in the band that the analysis uses."""
        last_s = self.crossing.duration_s - self.crossing.entry_s - 0.01
        resampled = CubicSpline(times_s, values)(np.arange(0, last_s, 1 / FINE_HZ))
        low_pass = butter(4, MAX_FREQUENCY_HZ, fs=FINE_HZ, output="sos")
        return sosfiltfilt(low_pass, resampled, axis=0)

    def seen_of_record(self, values, rate_hz):
        return self.seen(np.arange(values.shape[1]) / rate_hz - self.crossing.entry_s, values.T)

    def ours(self, derivative):
        if derivative == ACCELERATION:
            values = np.array([c.samples for c in self.visit(self.plan).passes[0].channels])
        else:
            (response,) = modal_responses([self.crossing], derivative=derivative)
            values = self.crossing.modes.at(self.perches_m) @ response
        return self.seen_of_record(values, SAMPLE_RATE_HZ)

    def reference(self, derivative):
        fine = replace(self.crossing, modes=self.fine_modes, damping_ratios=self.damping)
        (response,) = modal_responses([fine], FINE_HZ, derivative, coupling_step_s=1e-4)
        return self.seen_of_record(fine.modes.at(self.perches_m) @ response, FINE_HZ)

    def match(self, derivative, elements, step_s, factor, limit_s):
        """Refine the mesh or the step, whichever helps more, until the peer is as accurate."""
        reference = self.reference(derivative)

        def error(values):
            return np.linalg.norm(values - reference) / np.linalg.norm(reference)

        def attempt(elements, step_s):
            model = self.structure, self.crossing, self.entering, self.rayleigh, self.perches_m
            cpu_s, history = timed(
                lambda: opensees_crossing.simulate(*model, elements, step_s, derivative)
            )
            return error(self.seen(*history)), cpu_s, elements, step_s

        ours = error(self.ours(derivative))
        theirs, cpu_s, *_ = attempt(elements, step_s)
        while theirs > ours and cpu_s < limit_s:
            theirs, cpu_s, elements, step_s = min(
                attempt(round(factor * elements), step_s), attempt(elements, step_s / factor)
            )
        words = (
            f"Errors {ours:.3%} and {theirs:.3%} ({elements} elements, {1e3 * step_s:.2g} ms)"
            + (", where the peer was stopped short" if theirs > ours else "")
        )
        return cpu_s, (words, max(ours, theirs) < 0.03), (elements, step_s)

    def races(self, name):
        """The simulator gives accelerations. Displacements are far easier for the peer."""
        count = len(self.plan)
        [(ours_s, _)] = race(lambda: self.visit(self.plan))
        limit_s = PATIENCE * ours_s / count
        easy_s, easy, (elements, step_s) = self.match(DISPLACEMENT, 12, 1e-3, math.sqrt(2), limit_s)
        hard_s, hard, _ = self.match(ACCELERATION, elements, step_s / 2, 2, limit_s)
        [(ours_s, _)] = race(lambda: self.visit(self.plan))
        name = f"{name}, {count} crossings"
        return (
            Race(f"{name}, accelerations", "API", ours_s, count * hard_s, TARGET, *hard),
            Race(f"{name}, displacements", "API", ours_s, count * easy_s, None, *easy),
        )


def measure(seed):
    usual = Contest(GirderStructure(PAPER_GIRDER, (api.Crack(3.3, 45),)), api.Vehicle(), 0)
    hard, easy = usual.races("10 m")
    yield from (hard, easy)
    tenfold = usual.plan * 10
    [(ours_s, _)] = race(lambda: usual.visit(tenfold))
    for each, name in ((hard, "accelerations"), (easy, "displacements")):
        words = f"10 m, {len(tenfold)} crossings, {name}"
        yield replace(each, input=words, ours_s=ours_s, theirs_s=10 * each.theirs_s)

    rng = np.random.default_rng(seed)
    span_m = round(rng.uniform(8, 20), 1)
    girder = api.Girder.rectangular(span_m, 0.4, span_m / rng.uniform(11, 18))
    crack = api.Crack(span_m * rng.uniform(0.1, 0.9), rng.uniform(10, 80))
    yield from Contest(GirderStructure(girder, (crack,)), TWO_AXLES, seed).races(
        f"Fresh: {span_m:g} m, two axles"
    )

    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            command("simulate", "--spacing", spacing_m, "-o", Path(folder, f"{spacing_m}.h5"))[0]
            for spacing_m in (1, 0.125)
        )
    theirs_s = start_up_s("numpy, scipy.signal, openseespy.opensees") + hard.theirs_s
    yield replace(hard, through="Command", ours_s=small.cpu_s, theirs_s=theirs_s, target=None)
    crossings = len(api.plan(10, 0.125).configurations)
    yield Growth("`spanperch simulate`", crossings / len(usual.plan), small, large)

    works = [lambda p=plan: api.simulate(configurations=p) for plan in (usual.plan, tenfold)]
    costs = [cost(work, cpu_s) for work, (cpu_s, _) in zip(works, race(*works), strict=True)]
    yield Growth("A simulated visit, with its sensors", 10, *costs)
