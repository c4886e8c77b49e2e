"""The office list: each bridge's standing, with those that need attention first."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from spanperch.kinds.wording import wording_of
from spanperch.records.assessment import RATINGS, URGENCIES
from spanperch.records.listing import NO_VISIT, Entry
from spanperch.report.files import write_csv, write_json
from spanperch.units import SI, Units
from spanperch_core.errors import InputError
from spanperch_core.files import creating

SUFFIXES = (".csv", ".geojson")
_COLUMNS = (
    *("attention", "bridge", "structure_number", "route", "owner", "location", "visited"),
    *("verdict", "status", "change_pct", "finding", "action", "urgency", "due", *RATINGS),
    *("rating", "signed_by", "simulated", "latitude", "longitude", "file"),
)
_POOR = 4


@dataclass(frozen=True)
class Standing:
    entry: Entry
    units: Units = SI

    @property
    def due(self) -> date | None:
        entry = self.entry
        return entry.assessment.next_visit if entry.revision else entry.register.due

    @property
    def change_pct(self) -> float | None:
        """Of the frequency that moved most, among those flagged if any is."""
        change = self.entry.revision and self.entry.revision.finding.change
        modes = [mode for mode in change.modes if not mode.ambiguous] if change else []
        moved = max(modes, key=lambda mode: (mode.flagged, abs(mode.shift_pct)), default=None)
        return round(moved.shift_pct, 1) if moved else None

    @property
    def attention(self) -> tuple[int, str]:
        """Its rank, from the most pressing, and the reason for it."""
        entry, assessment = self.entry, self.entry.assessment
        finding = entry.revision.finding if entry.revision else None
        verdict, status = (finding.verdict, finding.status) if finding else (None, None)
        is_tracked_and_steady = finding and status == "unchanged" and not finding.evidence
        ratings = [getattr(assessment, name) for name in ("rating", *RATINGS)]
        reasons = {
            "Act at once": assessment.urgency == "immediate",
            "New damage": verdict == "damaged" and status == "changed",
            "Act within a month": assessment.urgency == "month",
            "Changed": status == "changed",
            "Damage": verdict == "damaged",
            "Rated poor": any(each is not None and each <= _POOR for each in ratings),
            "Overdue": self.due is not None and self.due < date.today(),
            "Not analysed": entry.problem not in ("", NO_VISIT),
            "Act within a year": assessment.urgency == "year",
            "Inconclusive": verdict == "inconclusive" and not is_tracked_and_steady,
            NO_VISIT: entry.problem == NO_VISIT,
            "": True,
        }
        return next((rank, words) for rank, words in enumerate(reasons) if reasons[words])

    def values(self) -> dict[str, Any]:
        entry, revision = self.entry, self.entry.revision
        assessment, finding = entry.assessment, revision and revision.finding
        latitude, longitude = entry.register.coordinates or (None, None)
        values = vars(entry.register) | vars(assessment)
        values |= {
            "attention": self.attention[1],
            "bridge": entry.name,
            "visited": entry.date,
            "verdict": finding and finding.verdict,
            "status": finding and finding.status,
            "change_pct": self.change_pct,
            "finding": wording_of(finding, self.units).short() if finding else entry.problem,
            "urgency": assessment.urgency and URGENCIES[assessment.urgency],
            "due": self.due,
            "signed_by": assessment.inspector if revision and revision.sign_off else None,
            "simulated": finding and finding.simulated,
            "latitude": latitude,
            "longitude": longitude,
            "file": entry.path.name,
        }
        return {column: values[column] for column in _COLUMNS}


def matches(values: Iterable[object], wanted: str) -> bool:
    """Every word of `wanted` is somewhere among the values."""
    text = " ".join(str(value) for value in values if value).casefold()
    return all(word in text for word in wanted.casefold().split())


def office_list(entries: Iterable[Entry], wanted: str = "", units: Units = SI) -> list[Standing]:
    every = (Standing(entry, units) for entry in entries)
    chosen = [each for each in every if matches(each.values().values(), wanted)]
    return sorted(chosen, key=lambda each: (each.attention, each.due or date.max))


def require_list_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a list's name must end in .csv or .geojson")


def write_list(rows: list[dict[str, Any]], path: Path, force: bool = False) -> None:
    """Each row has a `latitude` and a `longitude`. Without them, its feature has no geometry."""
    require_list_name(path)
    with creating(path, force) as scratch:
        if path.suffix.lower() == ".csv":
            write_csv(rows, scratch, list(rows[0]) if rows else _COLUMNS)
        else:
            write_json({"type": "FeatureCollection", "features": [*map(_feature, rows)]}, scratch)


def _feature(row: dict[str, Any]) -> dict[str, Any]:
    point = {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]}
    geometry = None if row["latitude"] is None else point
    return {"type": "Feature", "geometry": geometry, "properties": row}
