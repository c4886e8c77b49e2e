"""A truck's crossing of a deck, beside OpenSeesPy's shells.

The two models' frequencies agree to 3%, which the tests check. Ours integrates each mode exactly.
The peer's step is halved until its accelerations are within `ERROR` of its own model's exact
ones, or it has taken `PATIENCE` times as long. It has one constant force, and no springs or road.
"""

import numpy as np
import openseespy.opensees as ops
from scipy.signal import butter, sosfiltfilt

from opensees_shell_deck import _built, shell_modes
from spanperch_core.example_decks import DECKS
from spanperch_core.sections import DUMP_TRUCK
from spanperch_sim.deck import DeckStructure
from spanperch_sim.deck_inspection import audible_modes
from spanperch_sim.deck_traffic import RATE_HZ, DeckDynamics, Journey
from spanperch_sim.oscillator import poles_of, respond
from speed.results import Race
from speed.timing import race, timed

TITLE = "A deck's crossing, beside OpenSeesPy"
TARGET, ERROR, PATIENCE = 100, 0.05, 300
BAND_HZ, DAMPING_S = 40.0, 4e-4  # in proportion to the stiffness: 2% at 16 Hz


def theirs(structure, perch, step_s):
    along, _, slab, _ = _built(structure, 24)
    arrivals_s = along / DUMP_TRUCK.speed_m_s
    for i in range(1, len(along) - 1):
        ops.timeSeries("Path", i, "-time", *arrivals_s[i - 1 : i + 2], "-values", 0, 1, 0)
        ops.pattern("Plain", i, i)
        ops.load(int(slab[i, perch[1]]), 0, 0, 1, 0, 0, 0)
    ops.rayleigh(0, 0, DAMPING_S, 0)
    ops.system("BandSPD")
    ops.numberer("RCM")
    ops.algorithm("Linear", "-factorOnce")
    ops.integrator("Newmark", 0.5, 0.25)
    ops.analysis("Transient")
    history = [0.0]
    for _ in range(int(arrivals_s[-1] / step_s)):
        ops.analyze(1, step_s)
        history.append(ops.nodeAccel(int(slab[perch]), 3))
    return np.array(history)


def exact(modes, perch):
    times_s = np.arange(0, modes.along_m[-1] / DUMP_TRUCK.speed_m_s, 1 / RATE_HZ)
    line = modes.shapes[:, perch[1]].copy()
    line[[0, -1]] = 0
    forces = np.array([np.interp(times_s * DUMP_TRUCK.speed_m_s, modes.along_m, m) for m in line.T])
    ratios = np.pi * DAMPING_S * modes.frequencies_hz
    return times_s, modes.shapes[perch] @ respond(
        poles_of(modes.frequencies_hz, ratios), forces, RATE_HZ, 2
    )


def in_band(values):
    return sosfiltfilt(butter(4, BAND_HZ, fs=RATE_HZ, output="sos"), values)


def measure(seed):
    structure, rng = DeckStructure(deck := DECKS["prestressed"]), np.random.default_rng(seed)
    [(solving_s, modes)] = race(lambda: audible_modes(structure))
    dynamics = DeckDynamics(deck, modes, np.full(len(modes.frequencies_hz), 0.02), rng)
    journey = Journey(DUMP_TRUCK, deck.lanes_m[0], 1, 0.0)
    [(ours_s, _)] = race(lambda: dynamics.motion([journey], deck.crossing_s(DUMP_TRUCK), rng))
    shells = shell_modes(structure, 40)
    perch = len(shells.along_m) // 2, int(np.abs(shells.across_m - deck.lines_m[1]).argmin())
    times_s, wanted = exact(shells, perch)
    step_s, error, theirs_s = 0.016, np.inf, 0.0
    while error > ERROR and theirs_s < PATIENCE * ours_s:
        step_s /= 2
        theirs_s, history = timed(lambda step_s=step_s: theirs(structure, perch, step_s))
        got = np.interp(times_s, step_s * np.arange(len(history)), history)
        error = np.linalg.norm(in_band(got - wanted)) / np.linalg.norm(in_band(wanted))
    words = f"The peer's error is {error:.1%}, at a step of {1e3 * step_s:g} ms"
    words += ", where it was stopped short" * int(error > ERROR)
    yield Race("Five girders, each crossing", "API", ours_s, theirs_s, TARGET, words, error < 0.3)
    first_s = solving_s + ours_s
    yield Race("The first, with its modes", "API", first_s, theirs_s, None, words, error < 0.3)
