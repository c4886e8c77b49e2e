"""The usual girder sections and trucks, so that nobody works out a second moment by hand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from spanperch_core.errors import InputError, require_between
from spanperch_core.vehicle import Vehicle

_INCH_M = 0.0254
_KIP_KG, _FOOT_M = 453.59237, 0.3048
CONCRETE = (30e9, 2500.0)  # modulus and density
PRESTRESSED = (35e9, 2500.0)
STEEL = (200e9, 7850.0)


@dataclass(frozen=True)
class Section:
    """One bare girder, with `Deck`'s names after "girder_". The centroid is below its top."""

    depth_m: float
    centroid_m: float
    area_m2: float
    inertia_m4: float
    torsion_m4: float
    modulus_pa: float
    density_kg_m3: float

    @property
    def deck_fields(self) -> dict[str, Any]:
        return {f"girder_{name}": float(f"{value:.5g}") for name, value in vars(self).items()}


def _stacked(
    layers: Sequence[tuple[float, float, float]], torsion_m4: float, material: tuple[float, float]
) -> Section:
    """From trapezoids (height, top width, bottom width), the highest first."""
    top = area = first = second = 0.0
    for height, upper, lower in layers:
        # Simpson's rule is exact for these cubics.
        for weight, share in ((1, 0), (4, 0.5), (1, 1)):
            strip = weight * height / 6 * (upper + (lower - upper) * share)
            depth = top + share * height
            area, first, second = area + strip, first + strip * depth, second + strip * depth**2
        top += height
    return Section(top, first / area, area, second - first**2 / area, torsion_m4, *material)


def _rectangle_torsion_m4(one_m: float, other_m: float) -> float:
    """Roark's approximation."""
    short, long = sorted((one_m, other_m))
    return long * short**3 * (1 / 3 - 0.21 * short / long * (1 - (short / long) ** 4 / 12))


def _require_sizes(**sizes_m: float) -> None:
    for name, size_m in sizes_m.items():
        require_between(f"the girder's {name.replace('_', ' ')}", size_m, 0.003, 6, "m")


def plate_girder(
    web_depth: float, web_thickness: float, flange_width: float, flange_thickness: float
) -> Section:
    _require_sizes(**locals())
    flange = (flange_thickness, flange_width, flange_width)
    torsion_m4 = (web_depth * web_thickness**3 + 2 * flange_width * flange_thickness**3) / 3
    return _stacked([flange, (web_depth, web_thickness, web_thickness), flange], torsion_m4, STEEL)


def tee(stem_depth: float, stem_width: float) -> Section:
    """The stem alone: the slab is its flange."""
    _require_sizes(**locals())
    torsion_m4 = _rectangle_torsion_m4(stem_depth, stem_width)
    return _stacked([(stem_depth, stem_width, stem_width)], torsion_m4, CONCRETE)


def box(depth: float, width: float, wall: float) -> Section:
    """All but its top flange, which is the slab. Its torsion is the closed box's, by Bredt."""
    _require_sizes(**locals())
    if not 2 * wall < min(depth, width):
        raise InputError("a box's walls must be thinner than half of its depth and its width")
    across, down = width - wall, depth - wall
    torsion_m4 = 2 * wall * (across * down) ** 2 / (across + down)
    return _stacked(
        [(depth - 2 * wall, 2 * wall, 2 * wall), (wall, width, width)], torsion_m4, PRESTRESSED
    )


def _precast(torsion_m4: float, *layers_in: tuple[float, float, float]) -> Section:
    layers = [(h * _INCH_M, a * _INCH_M, b * _INCH_M) for h, a, b in layers_in]
    return _stacked(layers, torsion_m4, PRESTRESSED)


def _bulb_tee(depth_in: float) -> Section:
    """Its torsion constant is that of its three parts, as rectangles."""
    parts = ((4.8, 42), (6, depth_in - 13), (8.2, 26))
    torsion_m4 = sum(_rectangle_torsion_m4(a * _INCH_M, b * _INCH_M) for a, b in parts)
    top = ((3.5, 42, 42), (2, 42, 10), (2, 10, 6))
    return _precast(torsion_m4, *top, (depth_in - 18, 6, 6), (4.5, 6, 26), (6, 26, 26))


def _rolled(depth_in: float, area_in2: float, inertia_in4: float, torsion_in4: float) -> Section:
    depth_m, per_in4 = depth_in * _INCH_M, _INCH_M**4
    area_m2 = area_in2 * _INCH_M**2
    return Section(
        depth_m, depth_m / 2, area_m2, inertia_in4 * per_in4, torsion_in4 * per_in4, *STEEL
    )


_WIDE_TOP = ((5, 42, 42), (3, 42, 16), (4, 16, 8))
SECTIONS = {
    "AASHTO I": _precast(0.0020, (4, 12, 12), (3, 12, 6), (11, 6, 6), (5, 6, 16), (5, 16, 16)),
    "AASHTO II": _precast(0.0032, (6, 12, 12), (3, 12, 6), (15, 6, 6), (6, 6, 18), (6, 18, 18)),
    "AASHTO III": _precast(
        0.0070, (7, 16, 16), (4.5, 16, 7), (19, 7, 7), (7.5, 7, 22), (7, 22, 22)
    ),
    "AASHTO IV": _precast(0.0135, (8, 20, 20), (6, 20, 8), (23, 8, 8), (9, 8, 26), (8, 26, 26)),
    "AASHTO V": _precast(0.0158, *_WIDE_TOP, (33, 8, 8), (10, 8, 28), (8, 28, 28)),
    "AASHTO VI": _precast(0.0164, *_WIDE_TOP, (42, 8, 8), (10, 8, 28), (8, 28, 28)),
    **{f"BT-{depth}": _bulb_tee(depth) for depth in (54, 63, 72)},
    "W21x62": _rolled(21.0, 18.3, 1330, 1.83),
    "W24x76": _rolled(23.9, 22.4, 2100, 2.68),
    "W27x94": _rolled(26.9, 27.6, 3270, 4.03),
    "W30x116": _rolled(30.0, 34.2, 4930, 6.43),
    "W33x130": _rolled(33.1, 38.3, 6710, 7.37),
    "W36x150": _rolled(35.9, 44.3, 9040, 10.1),
    "W36x194": _rolled(36.5, 57.0, 12100, 22.2),
    "W40x199": _rolled(38.7, 58.8, 14900, 18.3),
}
# Each takes its dimensions in metres, named as its parameters are.
SHAPES: dict[str, Callable[..., Section]] = {"plate": plate_girder, "tee": tee, "box": box}


def _design_truck(axles_kip: Sequence[float], offsets_ft: Sequence[float]) -> Vehicle:
    masses_kg = tuple(float(round(each * _KIP_KG)) for each in axles_kip)
    return Vehicle(masses_kg, tuple(round(each * _FOOT_M, 2) for each in offsets_ft), 12.0)


DUMP_TRUCK = Vehicle((6000.0, 9500.0, 9500.0), (0.0, 4.2, 5.55), 12.0)
TRUCKS = {
    "Dump truck, 25 t": DUMP_TRUCK,
    "H20": _design_truck((8, 32), (0, 14)),
    "HS20": _design_truck((8, 32, 32), (0, 14, 28)),
    "Type 3": _design_truck((16, 17, 17), (0, 15, 19)),
}
