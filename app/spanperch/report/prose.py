"""The report's fixed text: what was described, how it was measured, and what that cannot show."""

from spanperch.records.review import Assessment, Revision
from spanperch.station.visit_plan import configurations_left
from spanperch.units import Units
from spanperch.wording import (
    CONDITION_STATES,
    abutment_names,
    bridge_summary,
    capability,
    counted,
    vehicle_summary,
)
from spanperch_core.bridge import Frame, Girder
from spanperch_core.finding import Finding
from spanperch_core.recording import Recording

SIMULATED_WARNING = (
    "The samples behind this report came from a simulation. It describes no real bridge, "
    "and must not be filed as an inspection."
)
TLA_CAPTION = (
    "TLA is how sharply the acceleration changes. The map shows where and when the girder was "
    "shaken hardest. With real sensors a crack seldom stands out on it; the fit is what finds one."
)
_GIRDER_METHOD = (
    "Accelerometers under the girder record its vibration as a test vehicle crosses. Between "
    "crossings one sensor stays in place while the others move on, which ties the crossings "
    "together. Neural networks give a first estimate of any crack. A beam model is then fitted to "
    "the measured modes, with the material, supports and sensors as unknowns; the verdict, the "
    "intervals and the detection limit come from that fit. Severity is the loss of bending "
    "stiffness at the cracked section, not a crack's width or depth."
)
_FRAME_METHOD = (
    "Accelerometers at the tops and bases of the piers record their sway along the bridge. A "
    "model of the frame is fitted to how the tops answer the bases, to find the likeliest state "
    "of each pier. Minor, moderate and severe mean that the lowest tenth of a pier is 20, 50 and "
    "80% less stiff."
)
_MODES_METHOD = (
    "Accelerometers record the bridge's vibration. Damage is not located, because the bridge is "
    "not described or is not one that the method models, or no test vehicle crossed. Where there "
    "is a baseline, the natural frequencies and mode shapes are compared with it."
)


def method(recording: Recording) -> str:
    bridge = recording.bridge
    if isinstance(bridge, Frame):
        return _FRAME_METHOD
    locates = bridge and capability(bridge)[0] and not recording.is_ambient
    return _GIRDER_METHOD if locates else _MODES_METHOD


def limits(finding: Finding, recording: Recording) -> list[str]:
    lines = []
    if (
        finding.verdict != "inconclusive"
        and (limit := finding.detection_limit_pct)
        and limit.values
    ):
        lines.append(
            f"The detection limit varies along the span, from {min(limit.values):.0f}% to "
            f"{min(max(limit.values), 100):.0f}% loss of bending stiffness. "
            "A smaller loss may have been missed."
        )
    if missing := configurations_left(recording):
        lines.append(f"The visit lacks {counted(missing, 'pass')} that its plan called for.")
    lines += [
        f"Not examined: {part[:1].lower()}{part[1:].rstrip('.')}." for part in finding.not_examined
    ]
    if recording.bridge and not capability(recording.bridge)[0]:
        lines.append(capability(recording.bridge)[1])
    if not recording.simulated and (unsigned := unsigned_sensors(recording)):
        lines.append(
            f"Data from {counted(len(unsigned), 'sensor')} ({', '.join(unsigned)}) arrived "
            "unsigned, so its source was not authenticated."
        )
    return [
        *lines,
        "The finding says where to look. It does not replace a hands-on inspection, and it "
        "assigns neither a condition state nor a load rating.",
        "The method's accuracy has been measured on simulated bridges only.",
    ]


def unsigned_sensors(recording: Recording) -> list[str]:
    channels = (channel for one in recording.passes for channel in one.channels)
    return sorted({c.name for c in channels if not c.attributes.get("signed", True)})


def description_facts(recording: Recording, units: Units) -> list[tuple[str, str]]:
    bridge = recording.bridge
    facts = [("Structure", bridge_summary(bridge, units))]
    if bridge and (bridge.first_abutment or bridge.second_abutment):
        facts.append(("Positions", "From {} towards {}".format(*abutment_names(bridge))))
    if isinstance(bridge, Girder):
        section = (
            f"Rectangle, {units.section.text(bridge.width_m)} wide"
            if bridge.width_m
            else f"Area {units.area.text(bridge.area_m2)}, "
            f"second moment {units.inertia.text(bridge.inertia_m4)}"
        )
        modulus = units.modulus.text(bridge.modulus_pa)
        facts += [
            ("Section", section),
            ("Material", f"Modulus {modulus}, density {units.density.text(bridge.density_kg_m3)}"),
        ]
    if (temperature_c := recording.temperature_c) is not None:
        facts.append(("Temperature", units.temperature.text(temperature_c)))
    if isinstance(bridge, Frame):
        facts.append(("Pier heights", ", ".join(map(units.length.text, bridge.pier_heights_m))))
    else:
        summary = vehicle_summary(recording.vehicle, units)
        facts.append(("Test vehicle", "None: ambient" if recording.is_ambient else summary))
    return facts


def assessment_facts(assessment: Assessment) -> list[tuple[str, str]]:
    state, rating = assessment.condition_state, assessment.rating
    return [
        ("Condition state", CONDITION_STATES[state] if state else "Not assigned"),
        ("Rating, 0 to 9", "Not assigned" if rating is None else str(rating)),
        ("Notes", assessment.notes or "None"),
    ]


def change_summary(revision: Revision) -> str:
    finding = revision.finding
    if change := finding.change:
        return " ".join((f"Baseline: {finding.baseline}.", change.summary, *change.notes))
    if finding.baseline:
        return f"Baseline: {finding.baseline}. Its modes were not compared with this visit's."
    return revision.baseline_note or "This visit was not compared with a baseline."
