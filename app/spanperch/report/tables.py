"""The evidence of a finding, as tables of text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spanperch.records.review import Corrections, Revision, place_of
from spanperch.units import Units
from spanperch.wording import (
    UNDECIDED,
    chance_text,
    intervals_text,
    pier_state,
    place_text,
    short_finding,
)
from spanperch_core.change import CurvatureChange, ModalChange
from spanperch_core.finding import Finding
from spanperch_core.piers import PIER_STATES
from spanperch_core.recording import Channel, Pass, Recording


@dataclass(frozen=True)
class TextTable:
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


def damage_table(finding: Finding, units: Units) -> TextTable:
    if finding.piers is not None:
        return TextTable(
            ("Pier", "State", *(state.capitalize() for state in PIER_STATES)),
            [
                (
                    str(number),
                    pier_state(finding, pier),
                    *(
                        chance_text(pier.probabilities[index])
                        if pier.probabilities and pier_state(finding, pier) != UNDECIDED
                        else "–"
                        for index in range(len(PIER_STATES))
                    ),
                )
                for number, pier in enumerate(finding.piers, 1)
            ],
        )
    return TextTable(
        ("Loss", "Location", "90% interval", "Stiffness loss", "90% interval", "Since baseline"),
        [
            (
                str(number),
                "Whole span" if crack.length_m else units.length.text(crack.location_m),
                "–" if crack.length_m else intervals_text(crack, units),
                f"{crack.severity_pct:.1f}%",
                "{:.1f} to {:.1f}%".format(*crack.severity_90_pct),
                (crack.since_baseline or "–")
                + (
                    f" (was {crack.baseline_severity_pct:.0f}%)"
                    if crack.baseline_severity_pct
                    else ""
                ),
            )
            for number, crack in enumerate(finding.damage or (), 1)
        ],
    )


def network_text(finding: Finding, units: Units) -> str:
    sentences = [_first_guess(finding, units)]
    if finding.wavenet or finding.cnn:
        sentences.append(
            f"The model used was {finding.trained_model}, trained for this bridge."
            if finding.trained_model
            else "The model used was the bundled one."
        )
    return " ".join(filter(None, (*sentences, finding.model_note)))


def _first_guess(finding: Finding, units: Units) -> str:
    if estimate := finding.wavenet:
        return (
            f"The networks' first guess was {estimate.severity_pct:.0f}% at "
            f"{units.length.text(estimate.location_m)}. They always name a crack; "
            "the verdict comes from fitting the beam's physics."
        )
    if finding.cnn:
        piers = ", ".join(f"pier {k} {state}" for k, state in enumerate(finding.cnn.piers, 1))
        return f"The network's first guess was {piers}. The verdict comes from fitting the frame."
    return "No network gave an estimate for this recording."


def modes_table(finding: Finding) -> TextTable:
    if not finding.modes:
        rows = [(str(k), f"{hz:.2f}") for k, hz in enumerate(finding.frequencies_hz, 1)]
        return TextTable(("Mode", "Frequency, Hz"), list(rows))
    return TextTable(
        ("Mode", "Measured, Hz", "Fitted, Hz", "Damping"),
        [
            (
                str(mode.order),
                f"{mode.frequency_hz:.2f} ± {max(mode.frequency_sd_hz, 0.01):.2f}",
                f"{mode.fitted_frequency_hz:.2f}",
                f"{mode.damping_ratio:.1%}",
            )
            for mode in finding.modes
        ],
    )


def change_table(change: ModalChange, units: Units) -> TextTable:
    return TextTable(
        ("Baseline, Hz", "Now, Hz", "Shift", "Shape match", "Changed?", "Curvature"),
        [
            (
                f"{mode.baseline_hz:.2f}",
                f"{mode.frequency_hz:.2f}",
                f"{mode.shift_pct:+.2f} ± {mode.shift_sd_pct:.2f}%",
                "–" if mode.mac is None else f"{mode.mac:.3f}",
                "Yes" if mode.flagged else "Match unsure" if mode.ambiguous else "No",
                _curvature_text(mode.curvature, units),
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
    return TextTable(
        ("Pass", "Sensors", "Length", "Samples lost", "Clock", "Checks"),
        [
            (
                one.name,
                "; ".join(_sensor_text(one, c, corrections, units) for c in one.channels),
                f"{max((c.duration_s for c in one.channels), default=0):.1f} s",
                _lost_text(one),
                _clock_text(one),
                _checks_text(one, corrections, finding),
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
                short_finding(revision.finding, units)
                if revision.finding.verdict == "damaged"
                else "–",
                revision.sign_off.assessment.inspector if revision.sign_off else "–",
            )
            for revision in revisions
        ],
    )


def _sensor_text(one_pass: Pass, channel: Channel, corrections: Corrections, units: Units) -> str:
    place, recorded = corrections.place(one_pass, channel), place_of(channel)
    name = f"#{channel.name}" if channel.name.isdecimal() else channel.name
    text = name if place is None else f"{name} at {place_text(place, units)}"
    return text if place == recorded else f"{text} (corrected from {place_text(recorded, units)})"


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
    faults = [fault.message for fault in finding.pass_faults if fault.pass_name == one_pass.name]
    causes = [message.removeprefix(f"Repeat pass {one_pass.name}: ") for message in faults]
    return " ".join(cause[:1].upper() + cause[1:] for cause in causes) or "No fault reported"
