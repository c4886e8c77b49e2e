"""Load tests of random decks, with what really happened in them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import resample

from deck_cases import DeckSite
from spanperch_core.load_test_plan import Runs, plan_load_test
from spanperch_core.plan import Airframe
from spanperch_core.recording import Channel, Pass, Recording, pass_name
from spanperch_core.sections import DUMP_TRUCK
from spanperch_core.structure import GRAVITY_M_S2
from spanperch_core.vertical import measured_acceleration
from spanperch_sim.deck_inspection import audible_modes
from spanperch_sim.deck_traffic import RATE_HZ, DeckDynamics, Journey
from spanperch_sim.sensor import DRIFTING, Accelerometer

RATE = 400.0


@dataclass
class Truth:
    """`static_mm` is by lane. The others are by pass."""

    static_mm: dict
    allowances: dict
    crossings_s: dict
    frequencies_hz: np.ndarray
    structure: object


def wheels(deck, vehicle, lane_m, direction, front_m):
    """Each one's weight, place along the deck and offset, for these places of the front axle."""
    for mass_kg, behind_m in zip(vehicle.axle_masses_kg, vehicle.axle_offsets_m, strict=True):
        for side_m in (-vehicle.track_m / 2, vehicle.track_m / 2):
            along_m = front_m - direction * behind_m - deck.lean * side_m
            yield mass_kg * GRAVITY_M_S2 / 2, along_m, lane_m + side_m


def static_mm(deck, modes, vehicle, lane_m, direction, perches):
    front_m = np.arange(-10, deck.length_m + 10, 0.05)
    force = sum(
        weight * modes.on_line(y)(x) * ((x > 0) & (x < deck.length_m))[:, None]
        for weight, x, y in wheels(deck, vehicle, lane_m, direction, front_m)
    )
    return 1e3 * (force / (2 * np.pi * modes.frequencies_hz) ** 2 @ modes.at(perches).T).max(axis=0)


def simulated_test(
    family, *seed, runs=None, solver=audible_modes, others=None, wander_m=0.1, **changes
):
    """`others` maps a pass's index to a function that gives the other traffic in it."""
    site = DeckSite(family, True, *seed, planned=False)
    deck, rng = site.deck, site.rng
    modes = solver(structure := replace(site.structure, **changes))
    plan = plan_load_test(deck, DUMP_TRUCK, runs or Runs(), 12, Airframe(max_perch_s=7200))
    perches = list(plan.layouts[0].values())
    dynamics = DeckDynamics(deck, modes, rng.uniform(0.01, 0.03, len(modes.frequencies_hz)), rng)
    sensors = [Accelerometer.draw(DRIFTING, rng) for _ in perches]
    shapes, truth, passes = (
        modes.at(perches),
        Truth({}, {}, {}, modes.frequencies_hz, structure),
        [],
    )
    for index, (lane_m, ordered) in enumerate(zip(plan.lanes_m, plan.speeds_m_s, strict=True)):
        direction, name = deck.direction_in(lane_m), pass_name(index)
        truck = replace(DUMP_TRUCK, speed_m_s=ordered * rng.uniform(0.85, 1.15))
        ours = Journey(truck, lane_m + rng.normal(0, wander_m), direction, rng.uniform(2, 4), True)
        exit_s = ours.entry_s + deck.crossing_s(truck)
        extra = (others or {}).get(index, lambda *_: [])(deck, ours)
        forces = dynamics.forces([ours, *extra], round(exit_s + 5), rng)
        rows = resample(shapes @ dynamics.response(forces), round(round(exit_s + 5) * RATE), axis=1)
        channels = tuple(
            Channel(str(k), sensor.measure(row, rng, RATE), RATE, 0, DRIFTING.scale_m_s2).moved_to(
                at
            )
            for k, (sensor, row, at) in enumerate(zip(sensors, rows, perches, strict=True), 1)
        )
        passes.append(Pass(name, channels, direction, {}, "vehicle", None, lane_m, ordered))
        peaks = static_mm(deck, modes, truck, lane_m, direction, perches)
        dynamic_mm = -1e3 * shapes[peaks.argmax()] @ dynamics.response(forces, 0)
        own = static_mm(deck, modes, truck, ours.lane_m, direction, perches)[peaks.argmax()]
        truth.static_mm[lane_m], truth.crossings_s[name] = peaks, (ours.entry_s, exit_s)
        truth.allowances[name] = dynamic_mm[: round(exit_s * RATE_HZ)].max() / own - 1
    return Recording(tuple(passes), deck, DUMP_TRUCK, simulated=True), truth


def integrated_twice_mm(recording, truth, lane_m):
    """The plain method, told when the truck came and went: the deck is at rest before and after,
    and what rings is filtered out. The runs are averaged before the peak is taken."""
    from scipy.integrate import cumulative_trapezoid
    from scipy.signal import butter, sosfiltfilt

    runs = []
    for one in (each for each in recording.passes if each.lane_offset_m == lane_m):
        entry_s, exit_s = truth.crossings_s[one.name]
        moved = -np.array([measured_acceleration(channel) for channel in one.channels])
        for _ in range(2):
            moved = cumulative_trapezoid(moved, dx=1 / RATE, initial=0)
        times_s = np.arange(moved.shape[1]) / RATE
        rest = (np.abs(times_s - entry_s + 0.25) < 0.25) | (np.abs(times_s - exit_s - 0.25) < 0.25)
        drift = np.polynomial.polynomial.polyfit(times_s[rest] - entry_s, moved[:, rest].T, 3)
        moved -= np.polynomial.polynomial.polyval(times_s - entry_s, drift)
        top_hz = max(1.0, 2 / (exit_s - entry_s))
        moved = sosfiltfilt(butter(4, top_hz, fs=RATE, output="sos"), moved)
        runs.append([np.interp(np.linspace(entry_s, exit_s, 200), times_s, x) for x in moved])
    return 1e3 * np.mean(runs, axis=0).max(axis=1)
