"""From a deck's fit to its verdict."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from scipy.special import expit

from spanperch_core.change import CrackHistory, OverallChange
from spanperch_core.deck_evidence import BearingLoss, DeckEvidence, OverDeck
from spanperch_core.finding import Damage, Finding
from spanperch_core.location import Location
from spanperch_models.deck import reasons
from spanperch_models.deck.causes import DAMAGE
from spanperch_models.deck.posterior import LIMIT_LENGTH_M, LossPosterior, detection_limit
from spanperch_models.deck.rivals import Rivals, prior_sds
from spanperch_models.deck.search import SearchResult
from spanperch_models.deck.thresholds import THRESHOLDS

_PRICES = {"rough mode": 0.5}  # what allowing for one number costs, roughly
_LOSS_PRICE = 8.0
_SHIFT_MODES, _SHIFT_SD_PCT = 6, 0.3


@dataclass(frozen=True, eq=False)
class Judgement:
    result: SearchResult

    @cached_property
    def misfit(self) -> float:
        """The reduced chi-square."""
        return self._settled.chi_square / self._settled.fit.count

    @cached_property
    def log_evidence(self) -> float:
        """Near enough to compare two readings of the same modes."""
        rivals = self._settled
        allowed = sum(a.log_odds - len(a.columns) * _PRICES.get(a.sort, 1) for a in rivals.allowed)
        return allowed - _LOSS_PRICE * len(self.result.losses) - rivals.chi_square / 2

    @property
    def is_contrived(self) -> bool:
        """Whether it does not fit, or only with several causes, or with one that is not damage."""
        aside = sum(each.sort == "perch" for each in self._settled.allowed)
        return (
            bool(self.doubt)
            or self.blames_something_else
            or len(self.result.losses) + aside / 4 >= 2
        )

    @property
    def relies_on_the_drawings(self) -> bool:
        """Whether it found a loss that no baseline shows to be new."""
        return any(each.place.is_old or not self._has_baseline for each in self._posteriors)

    @property
    def blames_something_else(self) -> bool:
        return not all(each.is_damage for each in self._posteriors)

    @cached_property
    def doubt(self) -> str | None:
        """Why the model may not be this bridge."""
        fit, allowed = self._settled.fit, self._settled.allowed
        modes = sum(each.sort == "false mode" for each in allowed) / len(fit.responses)
        perches = sum(each.sort == "perch" for each in allowed)
        perches_allowed = THRESHOLDS.most_perches_aside * len(fit.surveys[0].places)
        sds = np.abs(self.result.values) / np.maximum(prior_sds(fit), 1e-9)
        sds[[c - fit.values.start for a in allowed if a.sort == "works" for c in a.columns]] = 0
        if (
            self.misfit > THRESHOLDS.reduced_chi_square
            or modes > THRESHOLDS.most_modes_aside
            or perches > max(perches_allowed, 2)
        ):
            return (
                f"No deck like the one described fits these modes. {reasons.CHECK_THE_DESCRIPTION}"
            )
        if sds.max() > THRESHOLDS.prior_sds:
            changed, index = divmod(int(sds.argmax()), len(fit.model.unknowns))
            unlike = "at the baseline" if changed else "on the drawings"
            return (
                f"The deck fits only with its {fit.model.unknowns[index].name} far from what is "
                f"{unlike}. Inspect that. {reasons.CHECK_THE_DESCRIPTION}"
            )
        return None

    def applied_to(self, finding: Finding, evidence: DeckEvidence) -> Finding:
        if self.doubt:
            return replace(finding, reasons=(self.doubt,))
        limit = detection_limit(self._settled, is_old=self._has_baseline)
        new_limit = detection_limit(self._settled, is_old=False) if self._has_baseline else None
        evidence = replace(
            evidence,
            detection_limit_pct=limit,
            new_damage_limit_pct=new_limit,
            limit_length_m=LIMIT_LENGTH_M,
        )
        overall = self._overall_change()
        finding = replace(finding, evidence=evidence, overall_change=overall)
        sure = [each for each in self._posteriors if self._is_sure(each)]
        hints = [self._hint(each) for each in self._posteriors if each not in sure]
        if changes := self._other_changes():
            named = [self._hint(each) for each in sure]
            return replace(finding, reasons=(*changes, *named, *self._remarks()))
        hints = [*filter(None, hints)]
        if sure:
            return replace(
                finding,
                verdict="damaged",
                damage=self._zones(sure),
                evidence=replace(evidence, bearings=self._bearings(sure)),
                reasons=(*filter(None, map(self._rival, sure)), *hints, *self._remarks()),
            )
        if hints:
            return replace(finding, reasons=(*hints, *self._remarks()))
        return self._all_clear(finding, new_limit or limit)

    @cached_property
    def _settled(self) -> Rivals:
        return self.result.rivals_of(None)

    @property
    def _has_baseline(self) -> bool:
        return len(self._settled.fit.surveys) > 1

    @cached_property
    def _posteriors(self) -> list[LossPosterior]:
        found = (LossPosterior(self.result.rivals_of(loss)) for loss in self.result.losses)
        likely = (each for each in found if each.anywhere > THRESHOLDS.suspected)
        return [
            each
            for each in likely
            if each.place.sort != "bearing"
            or each.bearing(None).stiffness_pct < THRESHOLDS.soft_bearing_pct
        ]

    def _is_sure(self, posterior: LossPosterior) -> bool:
        is_new = self._history(posterior) == "new" and len(self._posteriors) == 1
        least = THRESHOLDS.damaged_if_new if is_new else THRESHOLDS.damaged
        return posterior.is_damage and posterior.probability > least

    def _history(self, posterior: LossPosterior) -> CrackHistory | None:
        if not self._has_baseline:
            return None
        return "unchanged" if posterior.place.is_old else "new"

    def _zones(self, sure: list[LossPosterior]) -> tuple[Damage, ...]:
        """An old loss with a new one on it has grown."""
        zones = [each for each in sure if each.place.sort == "zone"]
        old = {each: each.damage("unchanged") for each in zones if each.place.is_old}
        found = []
        for zone in (each for each in zones if not each.place.is_old):
            if earlier := next((each for each in old if zone.is_near(each.place)), None):
                found.append(zone.damage("grown", old.pop(earlier)))
            else:
                found.append(zone.damage(self._history(zone)))
        return tuple(sorted((*found, *old.values()), key=lambda each: -each.severity_pct))

    def _bearings(self, sure: list[LossPosterior]) -> tuple[BearingLoss, ...]:
        return tuple(p.bearing(self._history(p)) for p in sure if p.place.sort == "bearing")

    def _hint(self, posterior: LossPosterior) -> str:
        if not posterior.is_damage:
            return ""
        return (
            f"There may be damage in {reasons.place_words(posterior.deck, posterior.place)}. "
            "Inspect it, or record closer passes there."
        )

    def _rival(self, posterior: LossPosterior) -> str:
        place, chance = posterior.runner_up()
        if chance < THRESHOLDS.rival_line or place.sort not in DAMAGE:
            return ""
        found, other = (reasons.place_words(posterior.deck, p) for p in (posterior.place, place))
        return f"What shows in {found} may instead be in {other} ({chance:.0%}): look at both."

    def _other_changes(self) -> list[str]:
        """What is not damage to a member, and could mislead the fit if it is real."""
        changes = [
            reasons.other_cause(each.deck, each.place, each.size)
            for each in self._posteriors
            if not each.is_damage
        ]
        return changes + [
            f"The deck moves as if {each.subject} since the baseline. If so, make this visit the "
            "baseline; if not, inspect that edge."
            for each in self._settled.allowed
            if each.sort == "works"
        ]

    def _remarks(self) -> list[str]:
        fit = self._settled.fit
        aside = (
            cast(tuple[int, int], a.subject) for a in self._settled.allowed if a.sort == "perch"
        )
        return [
            reasons.perch_words(
                fit.model.deck, Location(*fit.surveys[visit].places[perch]), visit > 0
            )
            for visit, perch in aside
        ]

    def _overall_change(self) -> OverallChange | None:
        """The shift of the lowest modes, with local damage left out: by Rayleigh's quotient."""
        if not self._has_baseline:
            return None
        fit = self._settled.fit
        model, state = fit.model, replace(fit.state, values=self.result.values)
        squares = (model.rows @ fit.solution.vectors[:, :_SHIFT_MODES]) ** 2
        sound = (model.weights(values, 0 * sizes) for values, sizes in map(state.of_visit, (0, 1)))
        now, then = (
            (w * ~model.is_mass) @ squares / ((w * model.is_mass) @ squares) for w in sound
        )
        shift_pct = round(100 * float(np.mean(np.sqrt(now / then)) - 1), 2)
        return OverallChange(shift_pct, _SHIFT_SD_PCT)

    def _all_clear(self, finding: Finding, limit: OverDeck) -> Finding:
        if expit(self._settled.loss_log_odds) > THRESHOLDS.suspected:
            reason = "Something in these modes is unexplained, and may be damage. Visit again."
            return replace(finding, reasons=(reason, *self._remarks()))
        usual_pct = float(np.median(limit.values))
        if usual_pct > THRESHOLDS.useless_limit_pct:
            reason = "No damage shows, but these passes could have missed even a severe loss."
            return replace(finding, reasons=(f"{reason} {reasons.TOO_LITTLE}", *self._remarks()))
        what = "new loss" if self._has_baseline else "loss"
        reason = (
            f"No damage shows. A {what} of {usual_pct:.0f}% over {LIMIT_LENGTH_M:g} m would have "
            "been found on half of the deck. The map gives the limit at each place."
        )
        return replace(finding, verdict="intact", reasons=(reason, *self._remarks()))
