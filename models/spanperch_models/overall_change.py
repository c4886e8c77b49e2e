"""A change of the whole structure since its baseline, held against what the season allows.

The fits take overall stiffness as unknown, so that a season is not called a crack. This is what
keeps that freedom from hiding a loss that is spread along the whole span.
"""

from dataclasses import replace

import numpy as np

from spanperch_core.bridge import Bridge
from spanperch_core.change import ModalChange, OverallChange
from spanperch_core.finding import Damage, Finding
from spanperch_core.load_test import Z_90
from spanperch_models.season import Season

_MOST_HIDDEN_PCT = 20.0  # no all-clear where the season could hide a greater loss


def judged_for_season(finding: Finding, bridge: Bridge, season: Season) -> Finding:
    """`finding` has a baseline. If it is intact, its first reason is the all-clear."""
    overall = finding.overall_change
    if overall is None and finding.verdict == "intact" and finding.change:
        overall = _shared_shift(finding.change)
    if overall:
        finding = replace(finding, overall_change=replace(overall, season_pct=season.allowed_pct))
        least_pct = season.allowed_pct[0] - bridge.resurfacing_pct
        if overall.shift_pct + Z_90 * overall.shift_sd_pct < least_pct:
            return _with_even_loss(finding, bridge, overall, season)
    if finding.verdict != "intact":
        return finding
    all_clear, *others = finding.reasons
    if doubt := _doubt(finding.change, overall, season):
        return replace(finding, verdict="inconclusive", reasons=(doubt, *others))
    if overall:
        hidden_pct = max(np.ceil(_loss_pct(overall, season)[1]), 1)
        all_clear += (
            f" An even loss of up to {hidden_pct:.0f}% throughout would pass for the season."
        )
    return replace(finding, reasons=(all_clear, *others))


def judged_alone(finding: Finding, why: str) -> Finding:
    """A fit that never saw the baseline cannot explain away a change in the modes."""
    if finding.verdict == "intact" and finding.change and finding.change.flagged:
        doubt = "This visit alone shows no damage, but its modes have changed since the baseline."
        finding = replace(finding, verdict="inconclusive", reasons=(doubt, *finding.reasons[1:]))
    return replace(finding, reasons=(*finding.reasons, why))


def _shared_shift(change: ModalChange) -> OverallChange | None:
    """From the matched modes, where no fit covers both visits."""
    if not (modes := [mode for mode in change.modes if not mode.ambiguous]):
        return None
    shifts, sds = np.array([(mode.shift_pct, mode.shift_sd_pct) for mode in modes]).T
    mean = np.average(shifts, weights=sds**-2)
    variance = np.average((shifts - mean) ** 2, weights=sds**-2) + 1 / np.sum(sds**-2)
    return OverallChange(float(mean), float(np.sqrt(variance)))


def _loss_pct(overall: OverallChange, season: Season) -> tuple[float, float]:
    """The least and the greatest even loss that fit. Stiffness goes as frequency squared."""
    reach = Z_90 * overall.shift_sd_pct
    low, high = season.allowed_pct
    least = 1 - ((100 + overall.shift_pct + reach) / max(100 + low, 1)) ** 2
    most = 1 - ((100 + overall.shift_pct - reach) / (100 + high)) ** 2
    return 100 * least, 100 * most


def _with_even_loss(
    finding: Finding, bridge: Bridge, overall: OverallChange, season: Season
) -> Finding:
    least, most = _loss_pct(overall, season)
    loss_pct, allowed_pct = round((least + most) / 2, 1), season.allowed_pct
    reason = (
        f"The whole {bridge.whole} has lost about {loss_pct:.0f}% of its stiffness since the "
        f"baseline ({least:.0f} to {most:.0f}%). Its frequencies moved by "
        f"{overall.shift_pct:+.1f}% together, where the season, {season.words}, allows "
        f"{_range(allowed_pct)}. Inspect its whole length and its supports. Added weight, such as "
        "new surfacing, would also do this: if that is the cause, make this visit the baseline."
    )
    damage = finding.damage
    if finding.evidence and finding.evidence.places_losses:
        even = Damage(
            bridge.length_m / 2,
            ((0.0, bridge.length_m),),
            loss_pct,
            (round(least, 1), round(most, 1)),
            since_baseline="new",
            length_m=bridge.length_m,
        )
        damage = tuple(sorted((*damage, even), key=lambda each: -each.severity_pct))
    return replace(
        finding,
        verdict="damaged",
        reasons=(reason, *finding.reasons[finding.verdict == "intact" :]),
        damage=damage,
        overall_change=replace(overall, season_pct=allowed_pct, loss_pct=loss_pct),
    )


def _doubt(change: ModalChange | None, overall: OverallChange | None, season: Season) -> str | None:
    """Why the change since the baseline forbids an all-clear, if it does."""
    low, high = season.allowed_pct
    allowed = f"the season, {season.words}, allows {_range(season.allowed_pct)}"
    if overall is None:
        if change and change.only_in_baseline_hz and change.only_in_visit_hz:
            return (
                "No local damage shows, but the modes do not match the baseline's. Check that "
                "both are of this bridge; if they are, it has changed greatly."
            )
        return None
    shifted = f"No local damage shows, but the frequencies moved by {overall.shift_pct:+.1f}%"
    if overall.shift_pct < low:
        return (
            f"{shifted} together, where {allowed}. Inspect the whole length, and visit again. "
            "After new surfacing, make this visit the baseline."
        )
    if overall.shift_pct - Z_90 * overall.shift_sd_pct > high:
        return (
            f"{shifted} together, where {allowed}. Check for seized bearings and closed joints. "
            "After a repair, make this visit the baseline."
        )
    for mode in change.modes if change else ():
        reach = 2 * mode.shift_sd_pct
        if mode.has_moved and not low - reach <= mode.shift_pct <= high + reach:
            return (
                f"No local damage shows, but the mode at {mode.baseline_hz:.4g} Hz moved by "
                f"{mode.shift_pct:+.1f}%, where {allowed}. Inspect the bearings and joints."
            )
    if (hidden_pct := _loss_pct(overall, season)[1]) > _MOST_HIDDEN_PCT:
        return (
            f"No local damage shows, but the season, {season.words}, could hide an even loss of "
            f"up to {hidden_pct:.0f}%. Visit again in weather like the baseline's, with no frost."
        )
    return None


def _range(shifts_pct: tuple[float, float]) -> str:
    return "{:+.1f} to {:+.1f}%".format(*shifts_pct)
