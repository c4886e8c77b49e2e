"""The description of a structure that is only named points."""

from collections.abc import Callable, Iterable

from spanperch.kinds.overview import TRACKED, Overview
from spanperch.units import SI, US, Units, parse_measure
from spanperch.wording import counted
from spanperch_core.errors import InputError
from spanperch_core.points import Points
from spanperch_core.recording import Recording

_DIRECTIONS = ("vertical", "lateral")


class PointsOverview(Overview):
    bridge: Points

    def summary(self, units: Units) -> str:
        points = counted(len(self.bridge.positions_m), "named point")
        noun = "footbridge" if self.bridge.footbridge else "structure"
        return f"A {noun} of {units.length.text(self.bridge.length_m)}, with {points}"

    def capability(self) -> tuple[bool, str]:
        return False, f"Damage cannot be located without a model of the structure. {TRACKED}"

    def facts(self, units: Units) -> list[tuple[str, str]]:
        return [("Points", "; ".join(point_lines(self.bridge, units.length.text)))]

    def method(self, recording: Recording) -> str:
        return (
            "Accelerometers at named points record the structure's ambient vibration. Its natural "
            "frequencies are held against the baseline's, allowing for the season."
        )


def point_lines(structure: Points, position_text: Callable[[float], str]) -> list[str]:
    return [
        f"{at.name}: {position_text(along_m)} {_DIRECTIONS[structure.is_lateral(at)]}"
        for at, along_m in structure.along_m.items()
    ]


def typed_points(length_m: float, lines: Iterable[str], units: Units = SI) -> Points:
    """From lines such as "Middle: 20 lateral". With no direction, a point is vertical."""
    points = []
    for line in filter(None, map(str.strip, lines)):
        name, colon, place = line.rpartition(":")
        if not colon:
            raise InputError(f"{line!r} must be a name and a position, such as Middle: 20 lateral")
        place = place.strip().lower()
        position = place.removesuffix("lateral").removesuffix("vertical").strip(" ,")
        unit = next(
            (u for u in (SI.length, US.length) if position.endswith(u.symbol)), units.length
        )
        position_m = parse_measure(name.strip(), position.removesuffix(unit.symbol).strip(), unit)
        points.append((name.strip(), position_m, place.endswith("lateral")))
    return Points.of(length_m, points)
