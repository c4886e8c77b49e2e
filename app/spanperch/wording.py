"""A finding in an inspector's words, the same in the window, the picture and the report."""

import re

from spanperch.units import SI, Units
from spanperch_core.bridge import Bridge, Frame, Girder, Vehicle
from spanperch_core.finding import Damage, Finding, PierFinding
from spanperch_core.piers import MAX_PIERS
from spanperch_core.recording import Recording
from spanperch_models.girder.wording import about_crack, about_doubt

SIMULATED = "SIMULATED DATA"
UNDECIDED = "undecided"
CONDITION_STATES = {1: "CS1 Good", 2: "CS2 Fair", 3: "CS3 Poor", 4: "CS4 Severe"}
_SINCE_BASELINE = {
    "new": "It is new since the baseline, or was too small to see then.",
    "grown": "It has grown since the baseline.",
    "unchanged": "It is unchanged since the baseline.",
}


def bridge_name(recording: Recording) -> str:
    if recording.bridge and recording.bridge.identity:
        return recording.bridge.identity
    return recording.path.stem if recording.path else "Unnamed bridge"


def abutment_names(bridge: Bridge | None) -> tuple[str, str]:
    first, second = (bridge.first_abutment, bridge.second_abutment) if bridge else ("", "")
    return first or "First abutment", second or "Second abutment"


def visit_date(recording: Recording) -> str:
    when = recording.recorded_at
    return f"{when.astimezone():%Y-%m-%d %H:%M}" if when else "Not recorded"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def chance_text(probability: float) -> str:
    """Never 0% or 100%, which no measurement can support."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def place_text(place: float | str | None, units: Units) -> str:
    if isinstance(place, str):
        return re.sub(r"\bpier(\d+)-", r"pier \1 ", place)
    return "unknown" if place is None else units.length.text(place)


def with_local_lengths(text: str, units: Units) -> str:
    """The station and the analysis speak in metres; in other units, each length gains a gloss."""
    if units is SI:
        return text
    metres = r"(\d+(?:\.\d+)?) m(?![\w/²³⁴])"
    return re.sub(metres, lambda m: f"{m[0]} ({units.length.text(float(m[1]))})", text)


def compact_number(value: float) -> str:
    """Such as 0.3, 58k or 2.5M."""
    scales = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
    size, letter = next((scale for scale in scales if value >= scale[0]), (1, ""))
    return f"{float(f'{value / size:.2g}'):g}{letter}"


def bridge_summary(bridge: Bridge | None, units: Units) -> str:
    if bridge is None:
        return "Not described"
    if isinstance(bridge, Frame):
        spans = " + ".join(map(units.length.number, bridge.spans_m))
        piers = counted(len(bridge.pier_heights_m), "pier")
        return f"Rigid frame, spans {spans} {units.length.symbol}, {piers}"
    depth = units.section.text(bridge.depth_m)
    return f"Girder, span {units.length.text(bridge.span_m)}, depth {depth}"


def vehicle_summary(vehicle: Vehicle | None, units: Units) -> str:
    if vehicle is None:
        return "Not described"
    axles = counted(len(vehicle.axle_masses_kg), "axle")
    mass = units.mass.text(sum(vehicle.axle_masses_kg))
    return f"{mass} on {axles} at {units.speed.text(vehicle.speed_m_s)}"


def capability(bridge: Bridge) -> tuple[bool, str]:
    """Whether damage can be located on this bridge, and a sentence that says so."""
    tracked = "Its modes can still be tracked from visit to visit."
    if not isinstance(bridge, Girder):
        if len(bridge.pier_heights_m) > MAX_PIERS:
            return False, f"No more than {MAX_PIERS} piers can be graded on one frame. {tracked}"
        return True, "Each pier's base can be graded, if the ground shakes during the recording."
    if features := bridge.outside_beam_model:
        return False, f"Damage cannot be located here: the deck {' and '.join(features)}. {tracked}"
    return True, "Damage can be located here: the deck is one simply supported beam."


def pier_state(finding: Finding, pier: PierFinding) -> str:
    """A pier is called intact only where that is settled."""
    if finding.verdict == "inconclusive" or finding.even_loss_pct:
        return UNDECIDED
    return "unsettled" if pier.is_doubtfully_intact else pier.state


def pier_chance(pier: PierFinding) -> str:
    return f"{chance_text(pier.probability)} likely{' intact' * pier.is_doubtfully_intact}"


def baseline_text(finding: Finding) -> str:
    if finding.baseline:
        return f"Baseline: {finding.baseline}"
    return finding.baseline_note or "No baseline"


def headline(finding: Finding) -> str:
    if finding.verdict == "inconclusive":
        return "Inconclusive: no verdict"
    if finding.verdict == "intact":
        return "No damage detected"
    if finding.even_loss_pct:
        cracks = f", and {counted(len(finding.cracks), 'crack')}" if finding.cracks else ""
        return f"Damage found: stiffness lost throughout{cracks}"
    if finding.piers is not None:
        count = sum(pier.state != "intact" for pier in finding.piers)
        return f"Damage found in {counted(count, 'pier')}" if count else "Pier damage found"
    word = "likely" if finding.cracks and about_doubt(finding.cracks[0]) else "found"
    return f"Damage {word}: {counted(len(finding.cracks), 'crack')}"


def explanation(finding: Finding, bridge: Bridge | None, units: Units) -> list[str]:
    """The paragraphs under the headline."""
    lines = [_crack_text(crack, bridge, units) for crack in finding.cracks]
    if finding.verdict == "inconclusive":
        lines.append("This visit does not show that the bridge is sound, nor that it is damaged.")
    said = {sentence for crack in finding.cracks for sentence in about_crack(crack)}
    lines += [with_local_lengths(reason, units) for reason in finding.reasons if reason not in said]
    if finding.change and finding.change.summary not in ("", *finding.reasons):
        lines.append(finding.change.summary)
    return lines


def short_finding(finding: Finding, units: Units) -> str:
    """For one cell of a table."""
    if finding.verdict == "damaged":
        cracks = (
            f"{crack.severity_pct:.0f}% at {units.length.text(crack.location_m)}"
            + (f" or {units.length.text(crack.mirror_m)}" if crack.mirror_m is not None else "")
            + (f", {crack.probability:.0%} likely" if about_doubt(crack) else "")
            + (f" ({crack.since_baseline})" if crack.since_baseline else "")
            for crack in finding.cracks
        )
        piers = (
            f"pier {number} {pier_state(finding, pier)}"
            for number, pier in enumerate(finding.piers or (), 1)
            if pier_state(finding, pier) not in ("intact", UNDECIDED)
        )
        even = [f"{finding.even_loss_pct:.0f}% throughout"] if finding.even_loss_pct else []
        return "; ".join((*even, *cracks, *piers))
    return finding.reasons[0] if finding.reasons else ""


def intervals_text(crack: Damage, units: Units) -> str:
    length = units.length
    spans = (f"{length.number(low)} to {length.text(high)}" for low, high in crack.location_90_m)
    return " or ".join(spans)


def _crack_text(crack: Damage, bridge: Bridge | None, units: Units) -> str:
    origin = (bridge and bridge.first_abutment) or "the first abutment"
    low, high = crack.severity_90_pct
    sentences = [
        f"Look {units.length.text(crack.location_m)} from {origin} "
        f"(90% interval {intervals_text(crack, units)}).",
        f"The section there has lost {crack.severity_pct:.0f}% of its bending stiffness "
        f"({low:.0f} to {high:.0f}%).",
    ]
    if doubt := about_doubt(crack):
        sentences.append(doubt)
    if crack.since_baseline:
        sentences.append(_SINCE_BASELINE[crack.since_baseline])
    if crack.mirror_m is not None:
        sentences.append(f"A crack at {units.length.text(crack.mirror_m)} also fits: look at both.")
    return " ".join(sentences)
