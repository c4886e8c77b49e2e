from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.signal import welch

from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.structure import GRAVITY_M_S2
from spanperch_sim.crossing import Crossing, modal_responses
from spanperch_sim.girder import GirderStructure, girder_modes
from spanperch_sim.quarter_car import QuarterCar
from spanperch_sim.road import CLASS_A_M3, Road

MODES = girder_modes(GirderStructure(PAPER_GIRDER))


def midspan_displacement(crossing, rate_hz=5000):
    (response,) = modal_responses([crossing], rate_hz, derivative=0)
    return crossing.modes.at(np.array(crossing.modes.span_m / 2)) @ response


@pytest.mark.parametrize(("ratio", "factor"), [(0.1, 1.0965), (0.25, 1.2576), (0.5, 1.7054)])
def test_a_moving_force_follows_frybas_series(ratio, factor):
    speed = ratio * 2 * MODES.frequencies_hz[0] * 10
    force = QuarterCar.carrying(0.01, 0)
    crossing = Crossing(MODES, np.zeros(10), (force,), speed, 0.0, 10 / speed)
    static = force.mass_kg * GRAVITY_M_S2 * 10**3 / (48 * PAPER_GIRDER.rigidity_n_m2)
    assert -midspan_displacement(crossing).min() / static == pytest.approx(factor, rel=1e-3)


def test_sprung_mass_follows_the_published_history(shared):
    times, expected = np.loadtxt(
        shared / "real/sprung-mass-midspan.csv", delimiter=",", skiprows=1, unpack=True
    )
    modes = girder_modes(GirderStructure(Girder(25, 2, 7.3432, 1.3901, 35e9, 2500)))
    mass = QuarterCar(1e-3, 5750, 1e-3, 1e-3, 1595e3)
    ours = midspan_displacement(
        Crossing(modes, np.zeros(10), (mass,), 25, 0, len(times) / 1e3), 1e3
    )
    assert np.abs(ours - expected).max() < 0.01 * np.abs(expected).max()


def test_two_axles_on_a_rough_road_follow_a_general_ode_solver():
    modes = girder_modes(GirderStructure(PAPER_GIRDER), 3)
    road = Road.draw(10, CLASS_A_M3, 0.24, np.random.default_rng(0))
    axles = (QuarterCar(), QuarterCar(offset_m=4))
    crossing = Crossing(modes, np.full(3, 0.02), axles, 20, 0, 0.9, road, direction=-1)
    omega, car = 2 * np.pi * modes.frequencies_hz, axles[0]

    def rates(t, state):
        (q, body, wheel), (dq, dbody, dwheel) = (np.split(h, [3, 5]) for h in np.split(state, 2))
        x = 10 - (20 * t - np.array([0, 4]))
        shapes = modes.at(x)
        tyre = car.tyre_n_m * (wheel - road.at(x) - shapes @ q)
        spring = car.suspension_n_m * (body - wheel) + car.damper_n_s_m * (dbody - dwheel)
        ddq = (tyre - car.mass_kg * GRAVITY_M_S2) @ shapes - 0.04 * omega * dq - omega**2 * q
        return np.r_[dq, dbody, dwheel, ddq, -spring / car.body_kg, (spring - tyre) / car.wheel_kg]

    start = np.r_[np.zeros(3), np.tile(road.at(np.array([70.0, 74.0])), 2), np.zeros(7)]
    times = np.arange(4500) / 5000
    solution = solve_ivp(rates, (-3, 0.9), start, t_eval=times, max_step=1e-3)
    expected = modes.at(np.array(5.0)) @ solution.y[:3]
    assert np.abs(midspan_displacement(crossing) - expected).max() < 0.01 * np.abs(expected).max()


def test_a_batch_equals_its_crossings_one_by_one():
    road = Road.draw(10, CLASS_A_M3, 0.24, np.random.default_rng(1))
    slow = Crossing(MODES, np.full(10, 0.02), (QuarterCar(),), 8, 0.2, 2, road)
    fast = replace(slow, speed_m_s=14, direction=-1)
    for crossing, batched in zip((slow, fast), modal_responses([slow, fast]), strict=True):
        assert batched == pytest.approx(modal_responses([crossing])[0], abs=1e-4)


def test_the_road_has_the_iso_spectrum():
    road = Road.draw(2000, CLASS_A_M3, 0, np.random.default_rng(2))
    cycles, density = welch(road.at(np.arange(0, 2000, 0.02)), 50, nperseg=4096)
    band = (cycles > 0.1) & (cycles < 3)
    assert np.mean(density[band] * (cycles[band] / 0.1) ** 2) == pytest.approx(16e-6, rel=0.05)
