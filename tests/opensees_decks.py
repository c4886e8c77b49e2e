"""Inspections of decks that are not one simple beam, with their modes from OpenSeesPy.

Each recording describes the paper's girder, as if the inspector had left the difference out.
"""

import numpy as np
import openseespy.opensees as ops

from opensees_beam import rigidity_share
from spanperch_core.girder import PAPER_GIRDER as GIRDER
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_core.recording import Channel, Pass, Recording, pass_name
from spanperch_core.vehicle import Vehicle
from spanperch_sim.crossing import Crossing, modal_responses
from spanperch_sim.girder import GirderModes
from spanperch_sim.quarter_car import QuarterCar
from spanperch_sim.road import CLASS_A_M3, Road
from spanperch_sim.sensor import Accelerometer, SensorGrade

STEP_M = 0.125
SHEAR_MODULUS_PA = GIRDER.modulus_pa / 2.4


def deck_modes(lines, length_m, supports_m, cracks, count, skew_m=0.0, tie_m4=1e-3):
    """Frequencies and mass-normalised shapes [line, node, mode]. The first line has the cracks."""
    ops.wipe()
    ops.model("basic", "-ndm", 3, "-ndf", 6)
    ops.geomTransf("Linear", 1, 0, 0, 1)
    places = np.arange(0, length_m + STEP_M / 2, STEP_M)
    tags = 1 + np.arange(lines * len(places)).reshape(lines, -1)
    masses = np.full(len(places), GIRDER.mass_kg_m * STEP_M)
    members = []
    for line in range(lines):
        for node, x in enumerate(places):
            tag, held = int(tags[line, node]), int(np.isclose(x, supports_m).any())
            ops.node(tag, x + skew_m * line, 2.0 * line, 0.0)
            ops.fix(tag, 1, 1, held, held, 0, 1)
            ops.mass(tag, 0, 0, masses[node], 0, 0, 0)
            if node:
                inside = x - (np.arange(8) + 0.5) * STEP_M / 8
                share = rigidity_share(inside, cracks if line == 0 else (), GIRDER.depth_m)
                members.append((tag - 1, tag, 6e-3, GIRDER.inertia_m4 / np.mean(1 / share)))
            if line and node % 10 == 0:
                members.append((int(tags[line - 1, node]), tag, tie_m4, tie_m4))
    for number, (start, end, torsion, inertia) in enumerate(members, 1):
        section = (GIRDER.area_m2, GIRDER.modulus_pa, SHEAR_MODULUS_PA, torsion, inertia, inertia)
        ops.element("elasticBeamColumn", number, start, end, *section, 1)
    frequencies_hz = np.sqrt(ops.eigen(int(count))) / (2 * np.pi)
    shapes = np.array(
        [[ops.nodeEigenvector(int(tag), k + 1, 3) for k in range(count)] for tag in tags.ravel()]
    ).reshape(lines, len(places), count)
    return frequencies_hz, shapes / np.sqrt(np.einsum("lnm,n->m", shapes**2, masses))


def inspect(length_m, frequencies_hz, under_wheels, under_sensors, rng):
    driven = GirderModes(length_m, frequencies_hz, under_wheels)
    sensed = GirderModes(length_m, frequencies_hz, under_sensors)
    damping = rng.uniform(0.01, 0.03, len(frequencies_hz))
    road = Road.draw(length_m, CLASS_A_M3, 0.24, rng)
    plan = plan_leapfrog(10, 1).configurations
    speeds = rng.uniform(8.5, 11.5, len(plan))
    crossings = [
        Crossing(driven, damping, (QuarterCar(),), speed, 0.5, 2 + length_m / speed, road)
        for speed in speeds
    ]
    grade = SensorGrade()
    sensors = {drone: Accelerometer.draw(grade, rng) for drone in plan[0]}
    passes = []
    for index, (configuration, response) in enumerate(
        zip(plan, modal_responses(crossings), strict=True)
    ):
        channels = [
            Channel(
                str(drone),
                sensors[drone].measure(sensed.at(np.array(x)) @ response, rng),
                5000,
                0,
                grade.scale_m_s2,
                x,
            )
            for drone, x in configuration.items()
        ]
        passes.append(Pass(pass_name(index), tuple(channels)))
    return Recording(tuple(passes), GIRDER, Vehicle(), simulated=True)


def two_spans(cracks, rng):
    """The sensors are on the first span."""
    length_m = 10 + rng.choice([6, 8, 10, 12])
    frequencies_hz, shapes = deck_modes(1, length_m, [0, 10, length_m], cracks, 14)
    return inspect(length_m, frequencies_hz, shapes[0], shapes[0], rng)


def grillage(cracks, rng):
    """Three or four girders, square or skewed. The sensors are on the cracked edge girder."""
    lines, skew_m, tie_m4 = rng.choice([3, 4]), rng.choice([0, 1.0]), 10 ** rng.uniform(-4, -2.3)
    frequencies_hz, shapes = deck_modes(lines, 10, [0, 10], cracks, 7 * lines, skew_m, tie_m4)
    return inspect(10, frequencies_hz, shapes[rng.integers(2)], shapes[0], rng)


def single_girder(cracks, rng):
    """The control: the same route, on a deck that is inside the model."""
    frequencies_hz, shapes = deck_modes(1, 10, [0, 10], cracks, 9)
    return inspect(10, frequencies_hz, shapes[0], shapes[0], rng)


DECKS = {"single girder": single_girder, "two spans": two_spans, "grillage": grillage}
