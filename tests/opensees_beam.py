"""The girder in OpenSeesPy, as an outside reference for tests and benchmarks."""

import numpy as np
import openseespy.opensees as ops


def rigidity_share(x, cracks, depth_m):
    """Equation 1 of the girder paper, written out again so as not to share our own."""
    extra = sum(
        (1 / (1 - crack.severity_pct / 100) - 1)
        * np.exp(-4 * 1.276 * np.abs(x - crack.location_m) / depth_m)
        for crack in cracks
    )
    return 1 / (1 + extra + 0 * x)


def build_beam(structure, elements):
    """Nodes are numbered from 1 at the first abutment."""
    girder = structure.girder
    ops.wipe()
    ops.model("basic", "-ndm", 2, "-ndf", 3)
    ops.geomTransf("Linear", 1)
    nodes = np.linspace(0, girder.span_m, elements + 1)
    length = nodes[1]
    for tag, x in enumerate(nodes, 1):
        share = length / 2 if tag in (1, elements + 1) else length
        ops.node(tag, x, 0.0)
        turning = structure.rotary * girder.density_kg_m3 * girder.inertia_m4
        ops.mass(tag, 0.0, girder.mass_kg_m * (1 + structure.surfacing) * share, turning * share)
    ends = {1: 0, elements + 1: 1}
    for tag in range(1, elements + 2):
        rigid = tag in ends and np.isinf(structure.bearings_n_m[ends[tag]])
        ops.fix(tag, 1, int(rigid), 0)
    for tag, end in ends.items():
        ground = 10_000 + end
        ops.node(ground, nodes[tag - 1], 0.0)
        ops.fix(ground, 1, 1, 1)
        bearing = structure.bearings_n_m[end]
        ops.uniaxialMaterial("Elastic", 2 * end + 1, bearing if np.isfinite(bearing) else 1.0)
        ops.uniaxialMaterial("Elastic", 2 * end + 2, structure.restraints_n_m_rad[end])
        ops.element(
            "zeroLength", ground, ground, tag, "-mat", 2 * end + 1, 2 * end + 2, "-dir", 2, 3
        )
    modulus = girder.modulus_pa * structure.modulus_factor
    for tag, x in enumerate(nodes[:-1], 1):
        inside = x + (np.arange(8) + 0.5) * length / 8
        inertia = girder.inertia_m4 / np.mean(
            1 / rigidity_share(inside, structure.cracks, girder.depth_m)
        )
        area = girder.area_m2
        if structure.shear:
            section = (modulus, modulus / 2.4, area, inertia, area * 5 / 6 / structure.shear)
            ops.element("ElasticTimoshenkoBeam", tag, tag, tag + 1, *section, 1)
        else:
            ops.element("elasticBeamColumn", tag, tag, tag + 1, area, modulus, inertia, 1)


def frequencies_hz(structure, count, elements=400):
    build_beam(structure, elements)
    return np.sqrt(ops.eigen(count)) / (2 * np.pi)
