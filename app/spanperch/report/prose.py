"""The report's fixed text: what was described, how it was measured, and what that cannot show."""

from collections.abc import Sequence

from spanperch.kinds.overview import overview_of
from spanperch.kinds.wording import wording_of
from spanperch.records.assessment import RATINGS, URGENCIES, Assessment
from spanperch.records.register import CAPTIONS, Register
from spanperch.records.review import Revision
from spanperch.station.visit_plan import configurations_left
from spanperch.units import SI, Units
from spanperch.wording import CONDITION_STATES, abutment_names, counted, vehicle_summary
from spanperch_core.finding import Finding
from spanperch_core.recording import Recording
from spanperch_models.vibration import BAND_HZ, COMFORT, Vibration

STATUSES = {
    "baseline": "Baseline: there was nothing to compare with",
    "unchanged": "Unchanged since the baseline",
    "changed": "CHANGED since the baseline",
}
SIMULATED_WARNING = (
    "The samples behind this report came from a simulation. It describes no real bridge, "
    "and must not be filed as an inspection."
)
TLA_CAPTION = (
    "TLA is how sharply the acceleration changes. The map shows where and when the girder was "
    "shaken hardest. With real sensors a crack seldom stands out on it; the fit is what finds one."
)


def limits(finding: Finding, recording: Recording, units: Units = SI) -> list[str]:
    lines = wording_of(finding, units).limits()
    if missing := configurations_left(recording):
        lines.append(f"The visit lacks {counted(missing, 'pass')} that its plan called for.")
    lines += [
        f"Not examined: {part[:1].lower()}{part[1:].rstrip('.')}." for part in finding.not_examined
    ]
    if recording.bridge and not overview_of(recording.bridge).capability()[0]:
        lines.append(overview_of(recording.bridge).capability()[1])
    if not recording.simulated and (unsigned := unsigned_sensors(recording)):
        lines.append(
            f"Data from {counted(len(unsigned), 'sensor')} ({', '.join(unsigned)}) arrived "
            "unsigned, so its source was not authenticated."
        )
    return [
        *lines,
        "The finding does not replace a hands-on inspection, and it assigns neither a condition "
        "state nor a load rating.",
        "The method's accuracy has been measured on simulated bridges only.",
    ]


def unsigned_sensors(recording: Recording) -> list[str]:
    channels = (channel for one in recording.passes for channel in one.channels)
    return sorted({c.name for c in channels if not c.attributes.get("signed", True)})


def description_facts(recording: Recording, units: Units) -> list[tuple[str, str]]:
    bridge = recording.bridge
    facts = [("Structure", overview_of(bridge).summary(units))]
    if bridge and (bridge.first_abutment or bridge.second_abutment):
        facts.append(("Positions", "From {} towards {}".format(*abutment_names(bridge))))
    facts += overview_of(bridge).facts(units)
    if (temperature_c := recording.temperature_c) is not None:
        facts.append(("Temperature", units.temperature.text(temperature_c)))
    if not bridge or bridge.takes_vehicle:
        summary = vehicle_summary(recording.vehicle, units)
        facts.append(("Test vehicle", "None: ambient" if recording.is_ambient else summary))
    return facts


def register_facts(register: Register) -> list[tuple[str, str]]:
    coordinates = register.coordinates and "{:.5f}, {:.5f}".format(*register.coordinates)
    texts = vars(register) | {"location": "; ".join(filter(None, (register.location, coordinates)))}
    return [
        (words, texts[name]) for name, words in CAPTIONS.items() if texts[name] and name != "agency"
    ]


def action_facts(assessment: Assessment) -> list[tuple[str, str]]:
    urgency, blank = assessment.urgency, "Not entered"
    facts = [
        ("What to do", assessment.action or ("Nothing" if urgency == "none" else blank)),
        ("How soon", URGENCIES[urgency] if urgency else blank),
        ("Next visit", str(assessment.next_visit or blank)),
    ]
    ratings = {words: getattr(assessment, name) for name, words in RATINGS.items()}
    given = [f"{words} {rating}" for words, rating in ratings.items() if rating is not None]
    return facts + [("Ratings, 0 to 9", " · ".join(given))] * bool(given)


def signature_facts(revision: Revision, assessment: Assessment) -> list[tuple[str, str]]:
    signed, when = revision.sign_off, "%Y-%m-%d %H:%M %Z"
    second = signed and signed.countersignature
    state = f"signed off {signed.signed_at:{when}}" if signed else "not signed: this is a draft"
    return [
        ("Inspector", f"{assessment.inspector or 'Not named'}, {state}"),
        (
            "Reviewer",
            f"{second.reviewer}, signed {second.signed_at:{when}}" if second else "Not reviewed",
        ),
    ]


def assessment_facts(assessment: Assessment) -> list[tuple[str, str]]:
    state, rating = assessment.condition_state, assessment.rating
    return [
        ("Condition state", CONDITION_STATES[state] if state else "Not assigned"),
        ("Overall rating", "Not assigned" if rating is None else str(rating)),
        ("Notes", assessment.notes or "None"),
    ]


def vibration_summary(places: Sequence[Vibration]) -> str:
    words = "The strongest accelerations of any pass, from {:g} to {:g} Hz.".format(*BAND_HZ)
    if worst := max((each.comfort_class or 0 for each in places), default=0):
        words += (
            f" By EUR 23984 EN, the footbridge is in class {COMFORT[worst - 1]}. That holds for "
            "the people who crossed while it was recorded; a denser crowd may do worse. Check the "
            "classes' limits against the printed guideline before quoting one."
        )
    return words


def change_summary(revision: Revision, recording: Recording, units: Units) -> str:
    finding = revision.finding
    if change := finding.change:
        then, now = (
            "with no temperature noted"
            if noted_c is None
            else f"at {units.temperature.text(noted_c)}"
            for noted_c in (finding.baseline_temperature_c, recording.temperature_c)
        )
        visits = f"Baseline: {finding.baseline}, {then}. This visit was made {now}."
        return " ".join((visits, change.summary, *change.notes))
    if finding.baseline:
        return f"Baseline: {finding.baseline}. Its modes were not compared with this visit's."
    return revision.baseline_note or "This visit was not compared with a baseline."
