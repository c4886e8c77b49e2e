"""The rigid frame in OpenSeesPy, as an outside reference."""

import math
from itertools import count, pairwise

import numpy as np
import openseespy.opensees as ops


def build_frame(structure, span_elements=16, pier_elements=10, lumped=False):
    """Gives the nodes at every top, then at every base."""
    frame, piers = structure.frame, len(structure.frame.pier_heights_m)
    ops.wipe()
    ops.model("basic", "-ndm", 2, "-ndf", 3)
    ops.geomTransf("Linear", 1)
    tags = count(1)

    def node(x, y):
        ops.node(tag := next(tags), float(x), float(y))
        return tag

    def member(first, second, area, inertia, modulus, shear_modulus):
        mass = ("-mass", frame.density_kg_m3 * area, "-cMass")
        if lumped:
            half_kg = mass[1] * math.dist(ops.nodeCoord(first), ops.nodeCoord(second)) / 2
            for end in (first, second):
                carried_kg = ops.nodeMass(end, 1) + half_kg
                ops.mass(end, carried_kg, carried_kg, 0.0)
            mass = ()
        if structure.shear:
            section = (modulus, shear_modulus, area, inertia, area * 5 / 6 / structure.shear)
            ops.element("ElasticTimoshenkoBeam", next(tags), first, second, *section, 1, *mass)
        else:
            section = (area, modulus, inertia)
            ops.element("elasticBeamColumn", next(tags), first, second, *section, 1, *mass)

    supports = np.cumsum([0, *frame.spans_m])
    places = np.arange((piers + 1) * span_elements + 1) / span_elements
    deck = [node(x, 0) for x in np.interp(places, range(piers + 2), supports)]
    modulus = frame.girder_modulus_pa * structure.modulus_factor
    for ends in pairwise(deck):
        member(*ends, frame.girder_area_m2, frame.girder_inertia_m4, modulus, modulus / 2.4)
    for end in (deck[0], deck[-1]):
        ops.fix(end, 0, 1, 0)
    tops, bases = deck[span_elements:-1:span_elements], []
    modulus = frame.pier_modulus_pa * structure.modulus_factor
    for top, x, height, loss in zip(
        tops, supports[1:-1], frame.pier_heights_m, structure.losses, strict=True
    ):
        shaft = [node(x, y) for y in np.linspace(-height, 0, pier_elements + 1)[:-1]] + [top]
        for index, ends in enumerate(pairwise(shaft)):
            left = 1 - loss if index < pier_elements / 10 else 1
            member(*ends, frame.pier_area_m2, frame.pier_inertia_m4, modulus * left, modulus / 2.4)
        bases.append(shaft[0])
        if not structure.sway_m_n[0]:
            ops.fix(shaft[0], 1, 1, 1)
            continue
        ops.fix(shaft[0], 0, 1, 0)
        ops.fix(ground := node(x, -height), 1, 1, 1)
        ops.uniaxialMaterial("Elastic", sway := next(tags), 1 / structure.sway_m_n[0])
        ops.uniaxialMaterial("Elastic", rocking := next(tags), 1 / structure.rocking_rad_n_m[0])
        ops.element("zeroLength", next(tags), ground, shaft[0], "-mat", sway, rocking, "-dir", 1, 3)
    return tops + bases


def frequencies_hz(structure, modes):
    build_frame(structure, 32, 20)
    return np.sqrt(ops.eigen(modes)) / (2 * np.pi)


def shaken(structure, damping_ratio, ground_m_s2, rate_hz, modes=30):
    """Absolute accelerations by Newmark's rule, [point, sample]."""
    points = build_frame(structure, 12, lumped=True)
    ops.eigen(modes)
    ops.modalDamping(damping_ratio)
    ops.timeSeries("Path", 1, "-dt", 1 / rate_hz, "-values", *ground_m_s2.tolist())
    ops.pattern("UniformExcitation", 1, 1, "-accel", 1)
    ops.constraints("Plain")
    ops.numberer("Plain")
    ops.system("FullGeneral")
    ops.algorithm("Linear", "-factorOnce")
    ops.integrator("Newmark", 0.5, 0.25)
    ops.analysis("Transient")
    relative = [[0.0] * len(points)]
    for _ in ground_m_s2[1:]:
        assert ops.analyze(1, 1 / rate_hz) == 0
        relative.append([ops.nodeAccel(point, 1) for point in points])
    return np.array(relative).T + ground_m_s2
