"""The evidence of a finding, as tables of text."""

from collections.abc import Sequence

import numpy as np

from spanperch.kinds.wording import wording_of
from spanperch.records.assessment import Element
from spanperch.records.review import Corrections, Revision
from spanperch.units import Units
from spanperch.wording import CONDITION_STATES, TextTable, capitalised, place_text, visit_date
from spanperch_core.bridge import Bridge
from spanperch_core.change import CurvatureChange, ModalChange
from spanperch_core.finding import Finding
from spanperch_core.location import Location
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_models.modal.history import JudgedVisit
from spanperch_models.vibration import COMFORT, Vibration

_ALIKE = 0.9
HISTORY_HEADINGS = ("Visit", "Date", "Temperature", "Status", "Against the visits before it")


def history_table(visits: Sequence[JudgedVisit], units: Units) -> TextTable:
    rows: list[tuple[str, ...]] = []
    for visit in visits:
        noted_c, status = visit.record.temperature_c, visit.status.capitalize()
        degrees = "Not noted" if noted_c is None else units.temperature.text(noted_c)
        date = visit_date(visit.record)
        rows.append((visit.record.name, date, degrees, status, visit.change.summary))
    return TextTable(HISTORY_HEADINGS, rows)


def vibration_table(places: Sequence[Vibration], units: Units, bridge: Bridge | None) -> TextTable:
    rows = [
        (
            each.point
            if each.position_m is None
            else place_text(Location(each.position_m, each.offset_m), units, bridge),
            f"{each.peak_m_s2:.3g}",
            f"{each.rms_m_s2:.3g}",
            *([COMFORT[each.comfort_class - 1]] if each.comfort_class else []),
        )
        for each in places
    ]
    headings = ("Place", "Peak, m/s²", "Rms, m/s²", "Comfort class")
    return TextTable(headings[: len(rows[0]) if rows else 3], rows)


def elements_table(elements: Sequence[Element]) -> TextTable:
    rows = [
        (each.name, each.unit, *(f"{q:,.10g}" for q in (sum(each.quantities), *each.quantities)))
        for each in elements
    ]
    return TextTable(("Element", "Unit", "Total", *CONDITION_STATES.values()), rows)


def change_table(change: ModalChange, units: Units, with_now: bool = True) -> TextTable:
    """Where a fit lists today's frequencies, a second estimate of each would only confuse."""
    is_curved = any(mode.curvature for mode in change.modes)
    return TextTable(
        (
            "Baseline, Hz",
            *["Now, Hz"] * with_now,
            "Shift",
            "Shift alone",
            "Shape match",
            *["Curvature"] * is_curved,
        ),
        [
            (
                f"{mode.baseline_hz:.2f}",
                *[f"{mode.frequency_hz:.2f}"] * with_now,
                f"{mode.shift_pct:+.2f} ± {mode.shift_sd_pct:.2f}%",
                "Changed" if mode.flagged else "Match unsure" if mode.ambiguous else "Not decisive",
                "–" if mode.mac is None else f"{mode.mac:.2f}" + ", unlike" * (mode.mac < _ALIKE),
                *[_curvature_text(mode.curvature, units)] * is_curved,
            )
            for mode in change.modes
        ],
    )


def _curvature_text(curvature: CurvatureChange | None, units: Units) -> str:
    if curvature is None:
        return "–"
    return "Unclear" if curvature.peak_m is None else f"Up at {units.length.text(curvature.peak_m)}"


def pass_table(
    recording: Recording, corrections: Corrections, finding: Finding | None, units: Units
) -> TextTable:
    """The layout of each pass, and the quality of its data."""
    bridge = corrections.bridge or recording.bridge
    return TextTable(
        ("Pass", "Checks", "Length", "Samples lost", "Clock", "Sensors"),
        [
            (
                one.name,
                _checks_text(one, corrections, finding),
                f"{max((c.duration_s for c in one.channels), default=0):.1f} s",
                _lost_text(one),
                _clock_text(one),
                "; ".join(_sensor_text(one, c, corrections, units, bridge) for c in one.channels),
            )
            for one in recording.passes
        ],
    )


def revision_table(revisions: Sequence[Revision], units: Units) -> TextTable:
    return TextTable(
        ("Revision", "Analysed", "Verdict", "Damage", "Signed off by"),
        [
            (
                str(revision.number),
                f"{revision.analysed_at:%Y-%m-%d %H:%M}",
                revision.finding.verdict,
                wording_of(revision.finding, units).short()
                if revision.finding.verdict == "damaged"
                else "–",
                revision.sign_off.assessment.inspector if revision.sign_off else "–",
            )
            for revision in revisions
        ],
    )


def _sensor_text(
    one_pass: Pass, channel: Channel, corrections: Corrections, units: Units, bridge: Bridge | None
) -> str:
    place, recorded = corrections.location(one_pass, channel), channel.location
    name = f"#{channel.name}" if channel.name.isdecimal() else channel.name
    text = name if not place else f"{name} at {place_text(place, units, bridge)}"
    if place == recorded:
        return text
    return f"{text} (corrected from {place_text(recorded, units, bridge)})"


def _lost_text(one_pass: Pass) -> str:
    lost = sum(int(np.diff(np.minimum(c.gaps, len(c.samples))).sum()) for c in one_pass.channels)
    total = sum(len(channel.samples) for channel in one_pass.channels)
    return f"{lost} ({lost / total:.1%})" if lost else "None"


def _clock_text(one_pass: Pass) -> str:
    known = [c.clock_sd_s for c in one_pass.channels if c.clock_sd_s is not None]
    return f"± {1000 * max(known):.2g} ms" if known else "–"


def _checks_text(one_pass: Pass, corrections: Corrections, finding: Finding | None) -> str:
    if one_pass.name in corrections.excluded_passes:
        return "Excluded by the inspector"
    if finding is None:
        return "Not analysed"
    causes = [fault.cause for fault in finding.pass_faults if fault.pass_name == one_pass.name]
    return " ".join(map(capitalised, causes)) or "No fault reported"
