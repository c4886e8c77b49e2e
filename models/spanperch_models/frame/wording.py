"""A frame's finding in an inspector's words."""

from collections.abc import Sequence

from spanperch_core.finding import PassFault, Verdict
from spanperch_core.frame import Frame, pier_points, point_words
from spanperch_core.frame_evidence import PierFinding
from spanperch_core.piers import PIER_STATES, STATE_LOSSES
from spanperch_models.frame.posterior import PierPosterior
from spanperch_models.frame.residual_checks import ResidualChecks, SuspectSensor
from spanperch_models.frame.thresholds import THRESHOLDS
from spanperch_models.signals.channel_checks import fault

NOT_EXAMINED = (
    "The deck, the bearings, the abutments, and each pier above its lowest tenth.",
    "Damage that does not lower a pier's stiffness along the bridge, or lowers it by under 20%.",
)
NOTHING_USABLE = "No pass can be used, so the piers cannot be graded."
TOO_STIFF = (
    "The frame sways too fast for these records to show its modes, so the piers cannot be graded. "
    "Check its dimensions and the sensors' rate."
)
UNSHAKEN = (
    "The tops of the piers do not follow their bases, so the piers cannot be graded. The method "
    "needs the ground to shake the bases along the bridge, well above the sensors' noise. Record "
    "again while it does, and check that each sensor works and is at the point given."
)
SWAPPED = (
    "The records fit better with sensors at the piers' tops changed about, so the piers are not "
    "graded. Check that each is at the point given."
)
NO_CNN = (
    "The CNN was not trained for this frame. The finding comes from fitting its description alone."
)
_WORTH_SAYING = 0.2
_LOOKALIKE = "a pier that is about 1% {} or 4% {} stiff all the way up than described"


def too_many_piers(most: int) -> str:
    return f"The piers can be graded only on a frame with {most} of them at most."


def only_some_segments(used: int, count: int) -> str:
    return f"Only the {used} longest of the {count} unbroken stretches of record were used."


def about(
    verdict: Verdict, piers: Sequence[PierFinding], posterior: PierPosterior, unseen: Sequence[int]
) -> list[str]:
    sentences = []
    if verdict == "intact":
        sentences.append(
            f"No pier has lost {STATE_LOSSES[1]:.0%} or more of the stiffness of its lowest tenth. "
            f"Minor damage could hide in {_LOOKALIKE.format('shorter', 'more')}."
        )
    elif verdict == "inconclusive" and posterior.piers_misdescribed > THRESHOLDS.misdescribed:
        sentences.append(
            "The piers do not move as described. A wrong description would do that, and so would "
            "damage above their bases."
        )
    elif verdict == "inconclusive":
        sentences.append("The records neither show damage nor rule it out. Record for longer.")
    else:
        for number, pier in enumerate(piers, 1):
            if pier.state != "intact":
                loss = STATE_LOSSES[PIER_STATES.index(pier.state)]
                sentences.append(
                    f"Pier {number} is most likely {pier.state}: about {loss:.0%} less stiff in "
                    "its lowest tenth."
                )
        sentences.append("Inspect the base and the footing: a soft footing acts like a weak base.")
        if any(pier.state == "minor" for pier in piers):
            sentences.append(
                "The records can hardly tell minor damage from "
                f"{_LOOKALIKE.format('taller', 'less')}, so check the dimensions too."
            )
        if unsure := [k for k, pier in enumerate(piers, 1) if not pier.is_settled]:
            sentences.append(
                f"The state of {_piers(unsure)} is not settled. Longer records give surer answers."
            )
    sentences += _departures(posterior)
    if unseen:
        sentences.append(f"The top of {_piers(unseen)} has no usable record. Record it too.")
    return sentences


def _departures(posterior: PierPosterior) -> list[str]:
    sentences = []
    if (chance := posterior.soft_footings) > _WORTH_SAYING:
        sentences.append(
            f"All the footings may be softer than the rigid ones described ({chance:.0%} "
            "likely). The states allow for that, so a loss that all piers share could be hidden."
        )
    if (chance := sum(posterior.misdescriptions.values())) > 0.5:
        chances = posterior.misdescriptions
        likeliest, *others = sorted(chances, key=lambda each: -chances[each])
        named = [likeliest, *(each for each in others if chances[each] > _WORTH_SAYING)]
        sentences.append(
            f"Something is not as described ({chance:.0%} likely), and the states allow for that. "
            f"Check {' and '.join(each.what for each in named)} first."
        )
    if (chance := posterior.roughly_measured) > 0.5:
        sentences.append(
            f"Several dimensions seem a few percent off ({chance:.0%} likely), and the states "
            "allow for that. A more exact description gives surer answers."
        )
    return sentences


def veto(checks: ResidualChecks) -> str | None:
    """Why the fit must give no verdict, if it must not."""
    if checks.misplaced or checks.spoilt or checks.unshaken:
        return (
            "Some sensors disagree with the rest, so the piers are not graded. Check that each is "
            "at the point given and faces the far abutment, and check the frame's description."
        )
    if not checks.fits:
        return (
            f"The frame's response departs from its description by about {checks.misfit:.0%}, "
            "whatever the piers' states. Check the dimensions, the supports and each sensor's "
            "point. Damage elsewhere than at the piers' bases would also do this."
        )
    if checks.implausible:
        return (
            "Only a frame far from its description explains the records, so the piers are not "
            "graded. Check the dimensions, the sections, the supports and each sensor's point."
        )
    return None


def faults_of(checks: ResidualChecks, frame: Frame) -> list[PassFault]:
    points = [point_words(point) for point in pier_points(frame)]
    faults = [
        fault(name, None, "unshaken", "its tops do not follow its bases")
        for name in checks.unshaken
    ]
    for each in (*checks.spoilt, *checks.misplaced):
        if each.pass_name not in checks.unshaken:
            faults.append(fault(each.pass_name, each.sensor, *_fault_words(each, points)))
    return faults


def _fault_words(suspect: SuspectSensor, points: list[str]) -> tuple[str, str]:
    here = points[suspect.row]
    if suspect.acts_like is not None:
        return "position", f"is given as {here}, but moves like {points[suspect.acts_like]}"
    if abs(suspect.gain + 1) < 0.4:
        return "reversed", f"reads backwards at {here}, so it faces the wrong abutment"
    return (
        "disagrees",
        f"does not move as {here} should; it may be dead, elsewhere, or off in scale or clock",
    )


def _piers(numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    return f"piers {', '.join(others)} and {last}" if others else f"pier {last}"
