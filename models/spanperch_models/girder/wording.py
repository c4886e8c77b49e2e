"""A girder's finding in an inspector's words."""

from spanperch_core.finding import Damage
from spanperch_models.girder.thresholds import THRESHOLDS


def about_crack(crack: Damage) -> list[str]:
    history = {
        None: "",
        "new": " It is new since the baseline, or has grown from too little to see.",
        "grown": f" It has grown from {crack.baseline_severity_pct or 0:.0f}% at the baseline.",
        "unchanged": " It was there at the baseline, and has not changed.",
    }[crack.since_baseline]
    over = f"over {crack.length_m:.1f} m about" if crack.length_m else "at"
    sentences = [
        f"Bending stiffness is down by about {crack.severity_pct:.0f}% {over} "
        f"{crack.location_m:.2f} m from the first abutment.{history} Inspect {_intervals(crack)}."
    ]
    if doubt := about_doubt(crack):
        sentences.append(doubt)
    if crack.mirror_m is not None:
        sentences.append(
            f"The mirror position, {crack.mirror_m:.2f} m, also fits. Inspect both, or add passes "
            "at a closer spacing."
        )
    return sentences


def about_doubt(crack: Damage) -> str | None:
    if crack.probability is None or crack.probability >= THRESHOLDS.beyond_doubt:
        return None
    return (
        f"This loss is faint: it is {crack.probability:.0%} likely to be real. "
        "More passes would settle it."
    )


def about_suspicion(crack: Damage) -> str:
    return (
        f"A loss of about {crack.severity_pct:.0f}% near {crack.location_m:.1f} m is possible "
        f"({crack.probability:.0%} likely), but not established. Inspect {_intervals(crack)}, "
        "or add passes."
    )


def about_support(loss: Damage) -> str:
    return (
        "The span is slightly soft beside a support, as from a faint crack or a bearing that "
        f"gives. Inspect the bearings and {_intervals(loss)}, or add passes."
    )


def about_limit(limit_pct: float, new_limit_pct: float | None) -> str:
    since = (
        f", and no new loss above {new_limit_pct:.0f}% since the baseline" if new_limit_pct else ""
    )
    return (
        f"No loss of bending stiffness above {limit_pct:.0f}% was found in the middle 70% of the "
        f"span{since}. The limit is higher towards the supports."
    )


def _intervals(crack: Damage) -> str:
    return " and ".join(f"{low:.2f}–{high:.2f} m" for low, high in crack.location_90_m)
