"""Why a deck's finding is what it is, in an inspector's words."""

from spanperch_core.deck import Deck
from spanperch_core.location import Location
from spanperch_models.deck.causes import Place

NOT_EXAMINED = (
    "Damage that does not change the deck's stiffness, such as early corrosion or fatigue cracks",
    "Piers, abutments and foundations, except where a support gives",
    "Diaphragms, barriers, joints and shear keys",
)
NEEDS_A_BASELINE = "An even loss over the whole deck, which needs a baseline"
TOO_LITTLE = "Record for longer, or use a test truck."
CHECK_THE_DESCRIPTION = (
    "Check the number of girders, their spacing and the skew against the deck, and that each "
    "drone was on the girder recorded for it. Girder 1 is on the left, seen from the first "
    "abutment."
)
MIRRORED = (
    "The modes fit better if the girders were counted from the other side. Girder 1 is on the "
    "left, seen from the first abutment. Correct the perches or the skew, and analyse again."
)


def other_skew(skew_deg: float) -> str:
    return (
        f"The modes fit a skew of {skew_deg:g}° far better than the one described. Positive skew "
        "puts the supports' right-hand ends further ahead. Correct it, and analyse again."
    )


def other_spans(deck: Deck) -> str:
    spans = " + ".join(f"{span_m:.1f} m" for span_m in deck.spans_m)
    return (
        f"The modes fit a deck of about {spans} far better than the one described. Measure each "
        "span between its bearings, and positions from the first bearing line. Correct them, and "
        "analyse again; if they are right, inspect the supports."
    )


def place_words(deck: Deck, place: Place) -> str:
    if place.sort == "bearing":
        line = deck.describe(Location(0, place.across_m)) or f"{place.across_m:.1f} m across"
        return f"the bearing at support {deck.supports_m.index(place.along_m) + 1}, {line}"
    if place.line is None:
        return f"the slab at {place.along_m:.1f} m, {place.across_m:.1f} m across"
    return f"girder {place.line + 1} at {place.along_m:.1f} m"


def other_cause(deck: Deck, place: Place, size: float) -> str:
    if place.sort == "support":
        return (
            f"Support {deck.supports_m.index(place.along_m) + 1} seems to give as a whole. "
            "Inspect its bearings, and what carries them."
        )
    return (
        f"The deck moves as if about {size:.0f} t stood near {place.along_m:.0f} m, "
        f"{place.across_m:.0f} m across. If a vehicle was parked, visit again without it. If "
        "not, inspect that place, and check the deck's description."
    )


def perch_words(deck: Deck, perch: Location, in_baseline: bool) -> str:
    where = f"{perch.along_m:g} m on {member}" if (member := deck.describe(perch)) else perch
    whose = "The baseline's perch" if in_baseline else "The perch"
    return f"{whose} at {where} disagrees with the rest, and was set aside."
