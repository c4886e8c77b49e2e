"""A beam's cracks and softened zones in words and tables."""

from itertools import groupby
from typing import Any, cast

from spanperch.kinds.wording import Wording, extent_m, extent_text, frequency_cell, severity_cells
from spanperch.wording import TextTable
from spanperch_core.bridge import Bridge
from spanperch_core.finding import Damage, Finding
from spanperch_core.girder_evidence import AlongSpan, GirderEvidence
from spanperch_models.girder.wording import about_crack, about_doubt

_BESIDE = 0.1  # of the span
_SINCE_BASELINE = {
    "new": "It is new since the baseline, or was too small to see then.",
    "grown": "It has grown since the baseline.",
    "unchanged": "It is unchanged since the baseline.",
}


def clear_of_cracks(limit: AlongSpan, finding: Finding) -> list[AlongSpan]:
    """Its stretches. At a crack, it would say that the crack itself could not have been found."""
    reach_m = _BESIDE * max(limit.positions_m, default=0)
    extents_m = [extent_m(crack) for crack in finding.cracks]

    def is_clear(point: tuple[float, float]) -> bool:
        return not any(low - reach_m < point[0] < high + reach_m for low, high in extents_m)

    stretches = groupby(zip(limit.positions_m, limit.values, strict=True), is_clear)
    return [AlongSpan(*zip(*points, strict=True)) for clear, points in stretches if clear]


class GirderWording(Wording):
    @property
    def _evidence(self) -> GirderEvidence:
        return cast(GirderEvidence, self.finding.evidence)

    @property
    def _limits_pct(self) -> tuple[float, ...]:
        limit = self._evidence.detection_limit_pct
        if not limit or self.finding.verdict == "inconclusive":
            return ()
        return tuple(
            value for part in clear_of_cracks(limit, self.finding) for value in part.values
        )

    def damage_table(self) -> TextTable:
        return TextTable(
            (
                "Loss",
                "Location",
                "90% interval",
                "Stiffness loss",
                "90% interval",
                "Since baseline",
            ),
            [
                (
                    str(number),
                    *(
                        (extent_text(loss, self.units), self._intervals(loss))
                        if loss in self.finding.cracks
                        else ("Whole span", "–")
                    ),
                    *severity_cells(loss),
                )
                for number, loss in enumerate(self.finding.damage, 1)
            ],
        )

    def modes_table(self) -> TextTable:
        rows: list[tuple[str, ...]] = [
            (
                str(mode.order),
                frequency_cell(mode.frequency_hz, mode.frequency_sd_hz),
                f"{mode.fitted_frequency_hz:.2f}",
                f"{mode.damping_ratio:.1%}",
            )
            for mode in self._evidence.modes
        ]
        headings = ("Mode", "Measured, Hz", "Fitted, Hz", "Damping")
        return TextTable(headings, rows) if rows else super().modes_table()

    def terminal_lines(self) -> list[str]:
        lines = []
        for crack in self.finding.cracks:
            low, high = crack.severity_90_pct
            intervals = " or ".join(f"{a:.2f}-{b:.2f}" for a, b in crack.location_90_m)
            what = f"Zone: {crack.length_m:.2f} m long, about" if crack.length_m else "Crack:"
            lines.append(
                f"{what} {crack.location_m:.2f} m (90%: {intervals}), "
                f"{crack.severity_pct:.1f}% (90%: {low:.1f}-{high:.1f})"
            )
        if (guess := self._evidence.wavenet) and lines:
            lines.append(f"Networks alone: {guess.location_m:.2f} m, {guess.severity_pct:.1f}%")
        return lines

    def limits(self) -> list[str]:
        if not (values := self._limits_pct):
            return []
        beside = " Beside a loss that was found, a second cannot be told from it." * bool(
            self.finding.cracks
        )
        return [
            f"The detection limit{' for further damage' * bool(beside)} varies along the span, "
            f"from {min(values):.0f}% to "
            f"{min(max(values), 100):.0f}% loss of bending stiffness. "
            "A smaller loss may have been missed." + beside
        ]

    def csv_rows(self) -> list[dict[str, Any]]:
        limit = {"worst_detection_limit_pct": max(self._limits_pct, default=None)}
        return [row | limit for row in self._loss_rows() or [{}]]

    def _damage_headline(self) -> str:
        cracks = self.finding.cracks
        word = "likely" if cracks and about_doubt(cracks[0]) else "found"
        return f"Damage {word}: {' and '.join(self._counts())}"

    def _damage_paragraphs(self, bridge: Bridge | None) -> tuple[list[str], set[str]]:
        origin, cracks = (bridge and bridge.first_abutment), self.finding.cracks
        paragraphs = [self._crack_text(crack, origin or "the first abutment") for crack in cracks]
        return paragraphs, {sentence for crack in cracks for sentence in about_crack(crack)}

    def _short_parts(self) -> list[str]:
        length = self.units.length
        return [
            f"{crack.severity_pct:.0f}% at {extent_text(crack, self.units)}"
            + (f" or {length.text(crack.mirror_m)}" if crack.mirror_m is not None else "")
            + (f", {crack.probability:.0%} likely" if about_doubt(crack) else "")
            + (f" ({crack.since_baseline})" if crack.since_baseline else "")
            for crack in self.finding.cracks
        ]

    def _first_guess(self) -> str:
        if not (guess := self._evidence.wavenet):
            return ""
        return (
            f"The networks' first guess was {guess.severity_pct:.0f}% at "
            f"{self.units.length.text(guess.location_m)}. They always name a crack; "
            "the verdict comes from fitting the beam's physics."
        )

    def _crack_text(self, crack: Damage, origin: str) -> str:
        (low, high), length = crack.severity_90_pct, self.units.length
        what, of = ("zone", " of its middle") if crack.length_m else ("section", "")
        sentences = [
            f"Look {extent_text(crack, self.units)} from {origin} "
            f"(90% interval{of} {self._intervals(crack)}).",
            f"The {what} there has lost {crack.severity_pct:.0f}% of its bending stiffness "
            f"({low:.0f} to {high:.0f}%).",
        ]
        if doubt := about_doubt(crack):
            sentences.append(doubt)
        if crack.since_baseline:
            sentences.append(_SINCE_BASELINE[crack.since_baseline])
        if crack.mirror_m is not None:
            twin = "A zone about" if crack.length_m else "A crack at"
            odds = f" ({p:.0%} likely)" if (p := crack.mirror_probability) else ""
            sentences.append(f"{twin} {length.text(crack.mirror_m)} also fits{odds}: look at both.")
        return " ".join(sentences)
