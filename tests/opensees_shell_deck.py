"""A deck's modes from OpenSeesPy: MITC4 shells, with beams on rigid links below them."""

import itertools
from itertools import pairwise

import numpy as np
import openseespy.opensees as ops
from scipy.optimize import brentq

from spanperch_sim.deck_modes import DeckModes


def _lines(fixed, longest):
    fixed = np.unique(np.round(fixed, 3))
    parts = [
        np.linspace(a, b, int(np.ceil((b - a) / longest - 1e-6)) + 1) for a, b in pairwise(fixed)
    ]
    return np.unique(np.concatenate(parts).round(6))


def _girder_share(deck, structure, line, modulus, loss):
    """Of the bare girder's modulus, by the transformed section."""
    edges = np.concatenate([[0], np.convolve(deck.lines_m, [0.5, 0.5], "valid"), [deck.width_m]])
    slab = np.diff(edges)[line] * deck.slab_depth_m * deck.slab_modulus_pa * structure.slab_factor

    def rigidity(share):
        girder = share * modulus * deck.girder_area_m2
        axis = girder * deck.eccentricity_m / (girder + slab)
        own = slab * deck.slab_depth_m**2 / 12 + share * modulus * deck.girder_inertia_m4
        return own + slab * axis**2 + girder * (deck.eccentricity_m - axis) ** 2

    return brentq(lambda share: rigidity(share) - (1 - loss) * rigidity(1), 1e-6, 1) if loss else 1


def _built(structure, per_span):
    deck, depth = structure.deck, structure.deck.slab_depth_m
    ends = [z.location_m + side * z.length_m / 2 for z in structure.zones for side in (-1, 1)]
    fixed = [*deck.supports_m, *deck.diaphragm_positions_m, *np.clip(ends, 0, deck.length_m)]
    along = _lines(fixed, min(deck.spans_m) / per_span)
    bearings = deck.girder_offsets_m or deck.bearing_offsets_m
    strips = () if deck.girder_offsets_m else np.linspace(0, deck.width_m, 5)
    across = _lines([0, *bearings, *strips, deck.width_m], deck.width_m / 24)
    slab = 1 + np.arange(len(along) * len(across)).reshape(len(along), -1)
    tags = itertools.count(slab.size + 1)
    lengths, widths = (np.convolve(np.diff(x), [0.5, 0.5]) for x in (along, across))
    masses = np.outer(lengths, widths) * (
        depth * deck.slab_density_kg_m3 + deck.surfacing_kg_m2 * structure.surfacing_factor
    )
    turning = np.outer(lengths, widths) * deck.slab_density_kg_m3 * depth**3 / 12
    masses[:, [0, -1]] += deck.barrier_kg_m * lengths[:, None]

    def place(i, j):
        return along[i] + deck.lean * across[j], across[j]

    def column(offset_m):
        return int(np.abs(across - offset_m).argmin())

    def loss(line, i):
        middle = (along[i] + along[i + 1]) / 2
        inside = (z for z in structure.zones if abs(middle - z.location_m) < z.length_m / 2)
        return max((z.severity_pct / 100 for z in inside if z.line == line), default=0)

    def below(i, j, depth_m):
        ops.node(tag := next(tags), *place(i, j), -depth_m)
        ops.rigidLink("beam", int(slab[i, j]), tag)
        return tag

    def bending_only(nodes, rigidity):
        for a, b in pairwise(nodes.tolist()) if rigidity else ():
            ops.element(
                "elasticBeamColumn", next(tags), a, b, 1e-9, 1e9, 1.0, 1e-9, rigidity / 1e9, 1e-9, 1
            )

    ops.wipe()
    ops.model("basic", "-ndm", 3, "-ndf", 6)
    ops.geomTransf("Linear", 1, 0, 0, 1)
    for (i, j), tag in np.ndenumerate(slab):
        ops.node(int(tag), *place(i, j), 0.0)
    for i, j in np.ndindex(len(along) - 1, len(across) - 1):
        lost = 0 if deck.girder_offsets_m else loss(deck.line_of(across[j : j + 2].mean()), i)
        modulus = deck.slab_modulus_pa * structure.slab_factor * (1 - lost)
        stiffer = structure.slab_bending_factor**0.5  # thicker, for the same stretching
        ops.section(
            "ElasticMembranePlateSection",
            tag := next(tags),
            modulus / stiffer,
            0.2,
            depth * stiffer,
            0.0,
        )
        corners = slab[i, j], slab[i + 1, j], slab[i + 1, j + 1], slab[i, j + 1]
        ops.element("ShellMITC4", tag, *map(int, corners), tag)
    factors = np.broadcast_to(structure.girder_factors, len(deck.lines_m))
    for line, j in enumerate(map(column, deck.girder_offsets_m)):
        nodes = [below(i, j, deck.eccentricity_m) for i in range(len(along))]
        masses[:, j] += deck.girder_area_m2 * deck.girder_density_kg_m3 * lengths
        turning[:, j] += deck.girder_inertia_m4 * deck.girder_density_kg_m3 * lengths
        modulus, area = deck.girder_modulus_pa * factors[line], deck.girder_area_m2
        for i, (a, b) in enumerate(pairwise(nodes)):
            left = modulus * _girder_share(deck, structure, line, modulus, loss(line + 1, i))
            section = (
                area,
                deck.girder_torsion_m4 + 1e-9,
                deck.girder_inertia_m4,
                1e-7,
                area / 2,
                area / 2,
            )
            ops.element("ElasticTimoshenkoBeam", next(tags), a, b, left, modulus / 2.4, *section, 1)
    for edge in (0, -1):
        bending_only(slab[:, edge], structure.barrier_rigidity_n_m2)
    for position_m in deck.diaphragm_positions_m:
        nodes = slab[
            np.abs(along - position_m).argmin(),
            column(deck.lines_m[0]) : column(deck.lines_m[-1]) + 1,
        ]
        bending_only(nodes, deck.diaphragm_rigidity_n_m2 * structure.diaphragm_factor)
    soffit = depth / 2 + deck.girder_depth_m
    for support, support_m in enumerate(deck.supports_m, 1):
        i = int(np.abs(along - support_m).argmin())
        for j in map(column, bearings or across):
            share = 1 if bearings else 4 * widths[j] / deck.width_m
            left = {(b.support, b.line): b.stiffness_pct / 100 for b in structure.soft_bearings}
            vertical = structure.bearing_n_m * left.get((support, deck.line_of(across[j])), 1)
            for node, way, stiffness in (
                (below(i, j, soffit), 1, structure.friction_n_m),
                (int(slab[i, j]), 2, 1e8),
                (int(slab[i, j]), 3, vertical + 1),
            ):
                ops.node(ground := next(tags), *ops.nodeCoord(node))
                ops.fix(ground, *[1] * 6)
                ops.uniaxialMaterial("Elastic", ground, share * stiffness)
                ops.element("zeroLength", ground, ground, node, "-mat", ground, "-dir", way)
    for (i, j), tag in np.ndenumerate(slab):
        ops.mass(int(tag), 0, 0, masses[i, j], turning[i, j], turning[i, j], 0)
    ops.constraints("Transformation")
    return along, across, slab, masses


def shell_influence(structure, perch, per_span=24):
    """The static deflection under a newton at the node nearest to `perch`, as a mode's shape."""
    along, across, slab, _ = _built(structure, per_span)
    i, j = np.abs(along - perch.along_m).argmin(), np.abs(across - perch.across_m).argmin()
    ops.timeSeries("Constant", 1)
    ops.pattern("Plain", 1, 1)
    ops.load(int(slab[i, j]), 0, 0, 1, 0, 0, 0)
    ops.system("UmfPack")
    ops.numberer("RCM")
    ops.integrator("LoadControl", 1)
    ops.algorithm("Linear")
    ops.analysis("Static")
    assert ops.analyze(1) == 0
    deflections = np.array([ops.nodeDisp(int(node), 3) for node in slab.ravel()])
    return DeckModes(np.ones(1), along, across, deflections.reshape(*slab.shape, 1))


def shell_modes(structure, count=8, per_span=24):
    along, across, slab, masses = _built(structure, per_span)
    frequencies_hz = np.sqrt(ops.eigen(count)) / (2 * np.pi)
    shapes = np.array(
        [[ops.nodeEigenvector(int(n), k + 1, 3) for k in range(count)] for n in slab.ravel()]
    )
    shapes /= np.sqrt(masses.ravel() @ shapes**2)
    return DeckModes(frequencies_hz, along, across, shapes.reshape(*slab.shape, -1))
