"""A coupled crossing in OpenSeesPy, set up as fast as we know how.

The mesh is finest at the cracks and has a node at each perch. Mass is consistent, damping is
Rayleigh's, and the banded matrix is factored once. Each axle is stepped exactly, outside the model.
"""

import itertools

import numpy as np
import openseespy.opensees as ops
from scipy.signal import cont2discrete, lsim

from opensees_beam import rigidity_share
from spanperch_core.structure import GRAVITY_M_S2

RUN_UP_S = 3.0


def axle_system(axle):
    """From the ground's height to the wheel's."""
    spring, damper, tyre = axle.suspension_n_m, axle.damper_n_s_m, axle.tyre_n_m
    body = np.array([-spring, spring, -damper, damper]) / axle.body_kg
    wheel = np.array([spring, -spring - tyre, damper, -damper]) / axle.wheel_kg
    state = np.vstack([np.eye(4)[2:], body, wheel])
    return state, np.eye(4)[:, 3:] * tyre / axle.wheel_kg, np.eye(4)[1:2], np.zeros((1, 1))


def run_up(crossing):
    """Each axle's state as the first one enters. The peer is not charged for this."""
    times_s = np.linspace(0, RUN_UP_S, 3001)
    roads = crossing.road.at(crossing.axle_positions_m(times_s - RUN_UP_S)).T
    return [
        lsim(axle_system(axle), road - road[0], times_s)[2][-1] + road[0] * np.array([1, 1, 0, 0])
        for axle, road in zip(crossing.axles, roads, strict=True)
    ]


def mesh(structure, perches_m, elements):
    x = np.linspace(0, structure.girder.span_m, 2001)
    near = sum(
        np.exp(-2 * abs(x - c.location_m) / structure.girder.depth_m) for c in structure.cracks
    )
    share = np.cumsum(1 + 2 * near) / np.sum(1 + 2 * near)
    nodes = [0.0]
    for ends in itertools.pairwise([0.0, *perches_m, x[-1]]):
        low, high = np.interp(ends, x, share)
        inner = np.linspace(low, high, max(1, round(elements * (high - low))) + 1)[1:-1]
        nodes += [*np.interp(inner, share, x), ends[1]]
    return np.array(nodes)


def build(structure, nodes, rayleigh):
    girder = structure.girder
    ops.wipe()
    ops.model("basic", "-ndm", 2, "-ndf", 3)
    ops.geomTransf("Linear", 1)
    for tag, x in enumerate(nodes):
        ops.node(tag, x, 0.0)
        ops.fix(tag, 1, int(tag in (0, len(nodes) - 1)), 0)
    for tag, (left, right) in enumerate(itertools.pairwise(nodes)):
        inside = left + (np.arange(32) + 0.5) / 32 * (right - left)
        softness = np.mean(1 / rigidity_share(inside, structure.cracks, girder.depth_m))
        modulus_pa = girder.modulus_pa * structure.modulus_factor
        section = girder.area_m2, modulus_pa, girder.inertia_m4 / softness
        mass = "-mass", girder.mass_kg_m, "-cMass"
        ops.element("elasticBeamColumn", tag, tag, tag + 1, *section, 1, *mass)
    ops.rayleigh(*rayleigh, 0.0, 0.0)
    ops.timeSeries("Constant", 1)
    ops.constraints("Plain")
    ops.numberer("Plain")
    ops.system("BandSPD")
    ops.algorithm("Linear", "-factorOnce")
    ops.integrator("Newmark", 0.5, 0.25)
    ops.analysis("Transient")


def simulate(structure, crossing, entering, rayleigh, perches_m, elements, step_s, derivative):
    """Times since the vehicle entered, and the perches' displacements (0) or accelerations (2)."""
    nodes = mesh(structure, perches_m, elements)
    build(structure, nodes, rayleigh)
    watched = np.searchsorted(nodes, perches_m).tolist()
    read = ops.nodeAccel if derivative else ops.nodeDisp
    times_s = np.arange(0, crossing.duration_s - crossing.entry_s + step_s, step_s)
    positions_m = crossing.axle_positions_m(times_s).T
    wheels = [
        _tyre_loads(axle, state, x, crossing.road.at(x), nodes, step_s)
        for axle, state, x in zip(crossing.axles, entering, positions_m, strict=True)
    ]
    readings = [[0.0] * len(watched)]
    for loads in itertools.islice(itertools.zip_longest(*wheels), len(times_s) - 1):
        ops.pattern("Plain", 1, 1)
        for load in itertools.chain.from_iterable(filter(None, loads)):
            ops.load(*load)
        ops.analyze(1, step_s)
        ops.remove("loadPattern", 1)
        readings.append([read(node, 2) for node in watched])
    while len(readings) < len(times_s):
        ops.analyze(1, step_s)
        readings.append([read(node, 2) for node in watched])
    return times_s, np.array(readings)


def _tyre_loads(axle, state, positions_m, road_m, nodes, step_s):
    """Each next step's nodal loads, until the axle has left. The deck under it is extrapolated."""
    system = axle_system(axle)
    advance, push, _, direct = cont2discrete(system, step_s, "foh")[:4]
    whole_state = cont2discrete((*system[:2], np.eye(4), np.zeros((4, 1))), step_s, "foh")[3]
    state, push, direct = state - whole_state[:, 0] * road_m[0], push[:, 0], direct.item()
    positions_m = positions_m[positions_m < nodes[-1]]
    lefts = np.searchsorted(nodes, positions_m, "right") - 1
    length = np.diff(nodes)[lefts]
    s = (positions_m - nodes[lefts]) / length
    hermite = [1 - s**2 * (3 - 2 * s), length * s * (1 - s) ** 2]
    hermite += [s**2 * (3 - 2 * s), length * s**2 * (s - 1)]
    weight_n = axle.mass_kg * GRAVITY_M_S2
    ground, deck, before = road_m[0], 0.0, 0.0
    steps = zip(lefts.tolist(), road_m.tolist(), np.transpose(hermite).tolist(), strict=False)
    for left, road, (a, b, c, d) in itertools.islice(steps, 1, None):
        state = advance @ state + push * ground
        if left < 0:
            ground = road
            yield ()
            continue
        expected = road + 2 * deck - before
        force = axle.tyre_n_m * (state.item(1) + (direct - 1) * expected) - weight_n
        yield (left, 0.0, force * a, force * b), (left + 1, 0.0, force * c, force * d)
        (_, w1, r1), (_, w2, r2) = ops.nodeDisp(left), ops.nodeDisp(left + 1)
        before, deck = deck, a * w1 + b * r1 + c * w2 + d * r2
        ground = road + deck
