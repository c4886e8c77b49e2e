"""The engineer's own judgement. No analysis ever fills in any of it."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from spanperch.records.folder import FileName
from spanperch_core.errors import InputError, require_between

type Urgency = Literal["immediate", "month", "year", "routine", "none"]
URGENCIES: dict[Urgency, str] = {
    "immediate": "At once",
    "month": "Within a month",
    "year": "Within a year",
    "routine": "With routine maintenance",
    "none": "No action is needed",
}
RATINGS = {
    "deck_rating": "Deck",
    "superstructure_rating": "Superstructure",
    "substructure_rating": "Substructure",
}
ELEMENT_EXAMPLE = "109 Prestressed girder: 100 18 2 0 m"


@dataclass(frozen=True)
class Photo:
    file: FileName
    caption: str = ""


@dataclass(frozen=True)
class Element:
    """How much of it is in each of the four condition states."""

    name: str
    quantities: tuple[float, float, float, float]
    unit: str = ""

    def __post_init__(self) -> None:
        for quantity in self.quantities:
            require_between(f"a quantity of {self.name}", quantity, 0, 1e9)

    @classmethod
    def typed(cls, text: str) -> Element:
        number = r"\s*(\d+(?:\.\d+)?)\b(?:[;,]? |\s*$)"
        if not (found := re.fullmatch(rf"\s*(\S.*):{4 * number}\s*([^\d\s].*)?", text)):
            raise InputError(
                f"{text!r} is not an element and its quantity in each of the four states, "
                f"such as {ELEMENT_EXAMPLE}"
            )
        good, fair, poor, severe = map(float, found.groups()[1:5])
        return cls(found[1].strip(), (good, fair, poor, severe), (found[6] or "").strip())

    def __str__(self) -> str:
        return f"{self.name}: {' '.join(f'{q:.10g}' for q in self.quantities)} {self.unit}".strip()


@dataclass(frozen=True)
class Assessment:
    """`condition_state` and `rating` are of the bridge as a whole."""

    inspector: str = ""
    notes: str = ""
    condition_state: int | None = None
    rating: int | None = None
    photos: tuple[Photo, ...] = ()
    action: str = ""
    urgency: Urgency | None = None
    next_visit: date | None = None
    deck_rating: int | None = None
    superstructure_rating: int | None = None
    substructure_rating: int | None = None
    elements: tuple[Element, ...] = ()

    def __post_init__(self) -> None:
        if self.condition_state is not None:
            require_between("the condition state", self.condition_state, 1, 4)
        for name in ("rating", *RATINGS):
            require_between(f"the {name.replace('_', ' ')}", getattr(self, name) or 0, 0, 9)
