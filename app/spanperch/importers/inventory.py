"""A National Bridge Inventory file, in the delimited, metric form that the FHWA publishes."""

import csv
import re
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from spanperch.importers.limits import MAX_LOADED_BYTES, require_size
from spanperch.importers.source import blaming
from spanperch.importers.text import open_text
from spanperch.records.register import Register
from spanperch_core.deck import MAX_SKEW_DEG, MAX_SPANS, SPAN_RANGE_M, WIDTH_RANGE_M
from spanperch_core.errors import InputError

# By item number, which ends each heading.
_ITEMS = {"008", "007", "006A", "043A", "043B", "045", "048", "052", "034"}
_MATERIALS = dict.fromkeys((1, 2), "concrete") | dict.fromkeys((3, 4), "steel")
_MATERIALS |= dict.fromkeys((5, 6), "prestressed") | {7: "timber", 8: "masonry", 9: "metal"}
_TYPES = {
    1: "slab",
    2: "multi-girder",
    3: "girder and floor beams",
    4: "tee beam",
    5: "multiple box beams",
    6: "single or spread box beams",
    7: "frame",
    9: "deck truss",
    10: "through truss",
    11: "deck arch",
    12: "through arch",
    13: "suspension",
    14: "cable-stayed",
    19: "culvert",
    22: "channel beam",
} | dict.fromkeys((15, 16, 17), "movable")
_SLAB, _CULVERT, _VARIES = 1, 19, 99
_FAMILIES = {1: "slab", 2: "prestressed", 4: "tee", 5: "boxes", 22: "tee"}
_OWNERS = {
    1: "State highway agency",
    2: "County highway agency",
    3: "Town or township highway agency",
    4: "City or municipal highway agency",
    11: "State park, forest or reservation agency",
    26: "Private",
    27: "Railroad",
    31: "State toll authority",
    32: "Local toll authority",
    70: "Corps of Engineers",
}


@dataclass(frozen=True)
class Listed:
    """One structure. `spans` counts those of its main unit, and `length_m` has the approaches."""

    name: str
    register: Register
    material: int
    design: int
    spans: int
    longest_span_m: float
    length_m: float
    width_m: float
    skew_deg: float

    @property
    def is_continuous(self) -> bool:
        return self.material in (2, 4, 6) and self.spans > 1

    @property
    def type_text(self) -> str:
        words = f"{_MATERIALS.get(self.material, '')} {_TYPES.get(self.design, 'other')}"
        return words.strip().capitalize() + ", continuous" * self.is_continuous

    @property
    def capability(self) -> tuple[Literal["diagnose", "track", "neither"], str]:
        """And why not more."""
        if self.design == _CULVERT:
            return "neither", "a buried structure hardly rings"
        objections = {
            "this type has no model": self.design not in _FAMILIES,
            "this material has no model": not 1 <= self.material <= 6,
            "its span is out of range": not SPAN_RANGE_M[0]
            <= self.longest_span_m
            <= SPAN_RANGE_M[1],
            "its width is out of range": not WIDTH_RANGE_M[0] <= self.width_m <= WIDTH_RANGE_M[1],
            "its skew varies": self.skew_deg == _VARIES,
            f"its skew is over {MAX_SKEW_DEG:g}°": self.skew_deg > MAX_SKEW_DEG,
            f"it has over {MAX_SPANS} continuous spans": self.is_continuous
            and self.spans > MAX_SPANS,
        }
        why = next((words for words, holds in objections.items() if holds), "")
        return "track" if why else "diagnose", why

    @property
    def family(self) -> str | None:
        """The example deck that it starts from. None if it is to be named points."""
        if self.capability[0] != "diagnose":
            return None
        return (
            "steel" if self.material in (3, 4) and self.design != _SLAB else _FAMILIES[self.design]
        )

    @property
    def known_as_points(self) -> dict[str, Any]:
        """What is known of it as named points, which any structure may be."""
        return {"identity": self.name, "spans_m": (self.length_m,)}

    @property
    def known(self) -> dict[str, Any]:
        """Fields of its description. Simple spans ring apart, so the longest stands alone."""
        if not self.family:
            return self.known_as_points
        spans = {} if self.is_continuous else {"spans_m": (self.longest_span_m,)}
        return {"identity": self.name, "width_m": self.width_m, "skew_deg": self.skew_deg} | spans

    @property
    def unknown(self) -> tuple[str, ...]:
        """Fields of a deck that only its drawings give."""
        girders = ("girder_count", "girder_spacing_m", "section") * (self.design != _SLAB)
        return (*("spans_m",) * self.is_continuous, *girders, "slab_depth_m")

    @property
    def cautions(self) -> list[str]:
        if not self.family:
            return [
                f"Its modes can only be tracked, at points that you name: {self.capability[1]}."
            ]
        spans = f"It has {self.spans} spans, the longest {self.longest_span_m:g} m."
        spans += (
            "" if self.is_continuous else " That one is described; each other needs its own folder."
        )
        skew = "The inventory does not say which way it is skewed: check the sign on the drawings."
        return [spans] * (self.spans > 1) + [skew] * bool(self.skew_deg)

    def values(self) -> dict[str, Any]:
        latitude, longitude = self.register.coordinates or (None, None)
        return {
            "structure_number": self.register.structure_number,
            "name": self.name,
            "type": self.type_text,
            **{n: getattr(self, n) for n in ("spans", "longest_span_m", "width_m", "skew_deg")},
            **dict(zip(("can", "because"), self.capability, strict=True)),
            **{n: getattr(self.register, n) for n in ("owner", "location", "due")},
            "latitude": latitude,
            "longitude": longitude,
        }


def read_inventory(path: Path) -> list[Listed]:
    """The structures that carry their route. Rows for routes under them are passed over."""
    with blaming(path):
        require_size(path.stat().st_size, MAX_LOADED_BYTES)
        with open_text(path) as file:
            heading = next((h for h in islice(file, 20) if "_008" in h), "")
            separator = max(",;\t", key=heading.count)
            items = [
                name.strip("'\" \n").rpartition("_")[2].upper() for name in heading.split(separator)
            ]
            if missing := _ITEMS - {*items}:
                raise InputError(
                    "is not a delimited National Bridge Inventory file: no heading ends in "
                    f"_{min(missing)}"
                )
            start = list(islice(file, 2000))
            # The FHWA quotes with apostrophes. A spreadsheet saves it again with its own quotes.
            quote = '"' if any(f'{separator}"' in line for line in start) else "'"
            try:
                rows = csv.reader(chain(start, file), delimiter=separator, quotechar=quote)
                found = [
                    _listed(items, row, line)
                    for line, row in enumerate(rows, 2)
                    if "".join(row).strip()
                ]
            except csv.Error as error:
                raise InputError(f"its rows cannot be read: {error}") from error
        if not any(found):
            raise InputError("lists no structure")
        return [each for each in found if each]


def structure_in(path: Path, number: str) -> Listed:
    wanted, listed = _plain(number), read_inventory(path)
    found = [each for each in listed if _plain(each.register.structure_number) == wanted]
    if len(found) != 1:
        raise InputError(f"{path}: {len(found)} structures have the number {number!r}")
    return found[0]


def _plain(number: str) -> str:
    return "".join(number.split()).lstrip("0").casefold()


def _listed(items: list[str], row: list[str], line: int) -> Listed | None:
    if len(row) != len(items):
        raise InputError(f"row {line} has {len(row)} fields, and the heading has {len(items)}")
    cells = {
        item: " ".join(cell.strip("' ").split()) for item, cell in zip(items, row, strict=True)
    }
    if not re.fullmatch(r"1([.,]0*)?", cells.get("005A", "1")):
        return None

    def number(item: str) -> float:
        if not re.fullmatch(
            r"\d{0,12}([.,]\d+)?((?<=\d)[eE][-+]?0?\d)?", cell := cells.get(item, "")
        ):
            raise InputError(f"row {line}: item {item} is {cell!r}, not a number")
        return float(cell.replace(",", ".") or 0)

    owner, latitude = int(number("022")), _degrees(number("016"))
    register = Register(
        cells["008"],
        cells["007"],
        _OWNERS.get(owner, f"Owner code {owner}"),
        cells.get("009", ""),
        # Longitudes are west, and unsigned.
        coordinates=(latitude, -_degrees(number("017")))
        if 0 < latitude < 90 and number("017") < 18e7
        else None,
        due=_due(int(number("090")), int(number("091"))),
    )
    material, design, spans = (int(number(item)) for item in ("043A", "043B", "045"))
    name = f"{cells['008']}, {cells['007']} over {cells['006A']}"
    return Listed(
        name, register, material, design, spans, *map(number, ("048", "049", "052", "034"))
    )


def _degrees(packed: float) -> float:
    """From degrees, minutes, seconds and hundredths, written together."""
    return round(packed // 1e6 + packed % 1e6 // 1e4 / 60 + packed % 1e4 / 360_000, 6)


def _due(month_and_year: int, every_months: int) -> date | None:
    month, year = divmod(month_and_year, 100)
    if not (1 <= month <= 12 and 0 < every_months < 100):
        return None
    years, month = divmod(month - 1 + every_months, 12)
    return date(year + (2000 if year < 70 else 1900) + years, month + 1, 1)
