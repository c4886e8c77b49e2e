"""An inspector's words for things, the same in the window, the picture and the report."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from spanperch.units import SI, Units
from spanperch_core.bridge import Bridge
from spanperch_core.deck import Deck
from spanperch_core.finding import Finding
from spanperch_core.location import Location
from spanperch_core.recording import Recording
from spanperch_core.vehicle import Vehicle

SIMULATED = "SIMULATED DATA"
CONDITION_STATES = {1: "CS1 Good", 2: "CS2 Fair", 3: "CS3 Poor", 4: "CS4 Severe"}


def bridge_name(recording: Recording) -> str:
    if recording.bridge and recording.bridge.identity:
        return recording.bridge.identity
    return recording.path.stem if recording.path else "Unnamed bridge"


def abutment_names(bridge: Bridge | None) -> tuple[str, str]:
    first, second = (bridge.first_abutment, bridge.second_abutment) if bridge else ("", "")
    return first or "First abutment", second or "Second abutment"


class Dated(Protocol):
    @property
    def recorded_at(self) -> datetime | None: ...


def visit_date(visit: Dated) -> str:
    when = visit.recorded_at
    return f"{when.astimezone():%Y-%m-%d %H:%M}" if when else "Not recorded"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def chance_text(probability: float) -> str:
    """Never 0% or 100%, which no measurement can support."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def place_text(location: Location, units: Units, bridge: Bridge | None = None) -> str:
    """Such as "4 m", "4 m on girder 2" or "4 m, 1.5 m across"."""
    if location.name or location.along_m is None:
        return with_plain_points(str(location))
    along = units.length.text(location.along_m)
    # A slab's strips are not marked on its soffit, so a pilot needs the offset.
    is_slab = isinstance(bridge, Deck) and not bridge.girder_offsets_m
    if member := bridge and not is_slab and bridge.describe(location):
        return f"{along} on {member}"
    across_m = location.across_m
    return along if across_m is None else f"{along}, {units.length.text(across_m)} across"


def with_plain_points(text: str) -> str:
    return re.sub(r"\bpier(\d+)-", r"pier \1 ", text)


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves GNSS and the like as they are."""
    return text[:1].upper() + text[1:]


def with_local_lengths(text: str, units: Units) -> str:
    """The station and the analysis speak in metres; in other units, each length gains a gloss.

    A speed is given as a driver reads it.
    """
    metres = r"(\d+(?:\.\d+)?) m(?![\w/²³⁴])"
    text = re.sub(r"(\d+(?:\.\d+)?) m/s\b(?!²)", lambda m: units.speed.text(float(m[1])), text)
    return (
        text
        if units is SI
        else re.sub(metres, lambda m: f"{m[0]} ({units.length.text(float(m[1]))})", text)
    )


def compact_number(value: float) -> str:
    """Such as 0.3, 58k or 2.5M."""
    scales = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
    size, letter = next((scale for scale in scales if value >= scale[0]), (1, ""))
    return f"{float(f'{value / size:.2g}'):g}{letter}"


def vehicle_summary(vehicle: Vehicle | None, units: Units) -> str:
    if vehicle is None:
        return "Not described"
    axles = counted(len(vehicle.axle_masses_kg), "axle")
    mass = units.mass.text(sum(vehicle.axle_masses_kg))
    return f"{mass} on {axles} at {units.speed.text(vehicle.speed_m_s)}"


def baseline_text(finding: Finding) -> str:
    if finding.baseline:
        return f"Baseline: {finding.baseline}"
    return finding.baseline_note or "No baseline"


@dataclass(frozen=True)
class TextTable:
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]
