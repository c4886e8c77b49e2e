"""A deck's losses and bearings in words and tables."""

from collections import Counter
from math import ceil, floor
from typing import Any, cast

from spanperch.kinds.wording import Wording, extent_m, extent_text, frequency_cell, severity_cells
from spanperch.units import Units
from spanperch.wording import TextTable, abutment_names, chance_text, counted
from spanperch_core.bridge import Bridge
from spanperch_core.deck import Deck
from spanperch_core.deck_evidence import BearingLoss, DeckEvidence, DeckMode, OverDeck
from spanperch_core.finding import Damage, Finding

_BEYOND_DOUBT = 0.99
_LOST_BELOW_PCT = 1.0
_FIRST_ABUTMENT = "the first abutment"


def deck_evidence(finding: Finding) -> DeckEvidence:
    """Empty where the method did not run."""
    return finding.evidence if isinstance(finding.evidence, DeckEvidence) else DeckEvidence()


def limit_map(finding: Finding) -> tuple[OverDeck, bool] | None:
    """The limit to show, and whether it is that of new damage. Without a verdict there is none."""
    evidence = deck_evidence(finding)
    limit, new = evidence.detection_limit_pct, evidence.new_damage_limit_pct
    if finding.verdict == "inconclusive":
        return None
    return (new, True) if new else (limit, False) if limit else None


def member_text(loss: Damage, units: Units) -> str:
    """Such as "girder 4", or "slab 2 to 4.5 m across"."""
    if loss.girder:
        return f"girder {loss.girder}"
    if loss.offset_m is None or loss.width_m is None:
        return "whole width"
    edges_m = (max(loss.offset_m - loss.width_m / 2, 0), loss.offset_m + loss.width_m / 2)
    return f"slab {units.length.range_text(*(round(edge_m, 1) for edge_m in edges_m))} across"


def bearing_state(bearing: BearingLoss) -> str:
    return "lost" if bearing.stiffness_pct < _LOST_BELOW_PCT else "soft"


class DeckWording(Wording):
    @property
    def _evidence(self) -> DeckEvidence:
        return deck_evidence(self.finding)

    @property
    def _bearings(self) -> tuple[BearingLoss, ...]:
        return self._evidence.bearings if self.finding.verdict == "damaged" else ()

    def network_text(self) -> str:
        return ""

    def damage_table(self) -> TextTable:
        rows: list[tuple[str, ...]] = []
        for loss in self.finding.damage:
            where = ("Whole deck", "–", "–")
            if loss in self.finding.cracks:
                where = (self._member(loss), extent_text(loss, self.units), self._intervals(loss))
            rows.append((*where, *severity_cells(loss), _chance_cell(loss.probability)))
        for each in self._bearings:
            where = (f"Bearing {self._under(each)}", f"Support {each.support}", "–")
            lost = (f"{100 - each.stiffness_pct:.0f}%", "–", each.since_baseline or "–")
            rows.append((*where, *lost, _chance_cell(each.probability)))
        place, lost_headings = ("Member", "Location", "Middle, 90%"), ("Loss", "90% interval")
        return TextTable((*place, *lost_headings, "Since baseline", "Likely"), rows)

    def modes_table(self) -> TextTable:
        rows: list[tuple[str, ...]] = [
            (
                str(number),
                frequency_cell(mode.frequency_hz, mode.frequency_sd_hz),
                f"{100 * mode.damping_ratio:.2f} ± {max(100 * mode.damping_sd, 0.01):.2f}",
                f"± {max(mode.shape_sd):.3f}" if mode.shape_sd else "–",
                *_beside_the_drawings(mode),
            )
            for number, mode in enumerate(self._evidence.modes, 1)
        ]
        measured = ("Mode", "Measured, Hz", "Damping, %", "Shape, at worst")
        table = TextTable((*measured, "Drawings, Hz", "Difference"), rows)
        return table if rows else super().modes_table()

    def terminal_lines(self) -> list[str]:
        return self._damage_paragraphs(None)[0] + self.limits()[:-1]

    def limits(self) -> list[str]:
        if not limit_map(self.finding):
            return []
        evidence, lines = self._evidence, []
        length_m = evidence.limit_length_m
        over = f" over {self.units.length.text(length_m)}" if length_m else ""
        for limit, what in (
            (evidence.detection_limit_pct, "a loss"),
            (evidence.new_damage_limit_pct, "a new loss"),
        ):
            if values := sorted(_limits_pct(limit)):
                unseen = sum(value >= 100 for value in values) / len(values)
                lines.append(
                    f"The detection limit for {what}{over} is {values[0]:.0f}% of the bending "
                    f"stiffness at best, and {values[len(values) // 2]:.0f}% or less on half "
                    "of the deck."
                    + (f" On {unseen:.0%} of it, no such loss would show." if unseen else "")
                )
        return [*lines, "A loss under the limit at its place may have been missed."]

    def csv_rows(self) -> list[dict[str, Any]]:
        bearings = [
            vars(each)
            | {"bearing_support": each.support, "bearing_stiffness_pct": each.stiffness_pct}
            for each in self._bearings
        ]
        limit = self._evidence.detection_limit_pct if limit_map(self.finding) else None
        worst = {"worst_detection_limit_pct": max(_limits_pct(limit), default=None)}
        return [row | worst for row in self._loss_rows() + bearings or [{}]]

    def _counts(self) -> list[str]:
        states = Counter(map(bearing_state, self._bearings))
        return super()._counts() + [counted(n, f"{state} bearing") for state, n in states.items()]

    def _damage_headline(self) -> str:
        found: list[Damage | BearingLoss] = [*self.finding.cracks, *self._bearings]
        word = "likely" if found and all(_doubt(each.probability) for each in found) else "found"
        return f"Damage {word}: {' and '.join(self._counts())}".removesuffix(": ")

    def _damage_paragraphs(self, bridge: Bridge | None) -> tuple[list[str], set[str]]:
        deck = cast(Deck | None, bridge)
        losses = [self._loss_text(loss, deck) for loss in self.finding.cracks]
        return losses + [self._bearing_text(each, deck) for each in self._bearings], set()

    def _short_parts(self) -> list[str]:
        def remarks(found: Damage | BearingLoss) -> str:
            likely = f", {found.probability:.0%} likely" if _doubt(found.probability) else ""
            return likely + (f" ({found.since_baseline})" if found.since_baseline else "")

        return [
            f"{loss.severity_pct:.0f}% in {member_text(loss, self.units)} at "
            f"{extent_text(loss, self.units)}{remarks(loss)}"
            for loss in self.finding.cracks
        ] + [
            f"{bearing_state(b)} bearing {self._under(b)} at support {b.support}{remarks(b)}"
            for b in self._bearings
        ]

    def _intervals(self, loss: Damage) -> str:
        rounded = ((floor(10 * a) / 10, ceil(10 * b) / 10) for a, b in loss.location_90_m)
        return " or ".join(self.units.length.range_text(*each) for each in rounded)

    def _member(self, loss: Damage) -> str:
        member = member_text(loss, self.units)
        return f"Span {loss.span}, {member}" if loss.span else member.capitalize()

    def _under(self, bearing: BearingLoss) -> str:
        if bearing.girder:
            return f"under girder {bearing.girder}"
        return f"{self.units.length.text(bearing.offset_m)} across"

    def _loss_text(self, loss: Damage, deck: Deck | None) -> str:
        (low, high), length = loss.severity_90_pct, self.units.length
        origin = (deck and deck.first_abutment) or _FIRST_ABUTMENT
        history = _history(loss.since_baseline, loss.baseline_severity_pct)
        sentences = [
            f"{self._member(loss)}, {extent_text(loss, self.units)} from {origin}: "
            f"{loss.severity_pct:.0f}% of its stiffness lost{history}."
        ]
        if deck and (pier := deck.span_of(loss.location_m) - 1):
            past_m = [round(end_m - deck.supports_m[pier], 1) for end_m in extent_m(loss)]
            if loss.length_m and past_m[0] >= 0:
                sentences.append(f"That is {length.range_text(*past_m)} past pier {pier}.")
        sentences.append(
            f"The 90% intervals are {self._intervals(loss)} for its middle, "
            f"and {low:.0f} to {high:.0f}% for the loss."
        )
        if loss.mirror_m is not None:
            sentences.append(f"A loss about {length.text(loss.mirror_m)} also fits: look at both.")
        return " ".join(sentences) + _doubt(loss.probability)

    def _bearing_text(self, bearing: BearingLoss, deck: Deck | None) -> str:
        support = f"Support {bearing.support}"
        if deck:
            first, second = abutment_names(deck)
            names = {1: first, len(deck.supports_m): second}
            support += f" ({names.get(bearing.support, f'pier {bearing.support - 1}')})"
        state = bearing_state(bearing)
        if state == "soft":
            state += f", with about {bearing.stiffness_pct:.0f}% of its stiffness left"
        history = _history(bearing.since_baseline, None)
        words = f"{support}: the bearing {self._under(bearing)} is {state}{history}."
        return words + _doubt(bearing.probability)


def _history(since_baseline: str | None, was_pct: float | None) -> str:
    if since_baseline == "grown":
        return f", up from {was_pct:.0f}% at the baseline" if was_pct else ", worse than before"
    return f", {since_baseline} since the baseline" if since_baseline else ""


def _doubt(probability: float | None) -> str:
    if probability is None or probability >= _BEYOND_DOUBT:
        return ""
    return f" It is {probability:.0%} likely to be real; more passes would settle it."


def _chance_cell(probability: float | None) -> str:
    return "–" if probability is None else chance_text(probability)


def _limits_pct(limit: OverDeck | None) -> list[float]:
    return [min(value, 100) for row in limit.values for value in row] if limit else []


def _beside_the_drawings(mode: DeckMode) -> tuple[str, str]:
    if (predicted_hz := mode.predicted_frequency_hz) is None:
        return "None like it", "–"
    return f"{predicted_hz:.2f}", f"{mode.frequency_hz / predicted_hz - 1:+.1%}"
