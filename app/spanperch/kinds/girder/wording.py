"""A beam's cracks in words and tables."""

from dataclasses import asdict
from typing import Any, cast

from spanperch.kinds.wording import Wording
from spanperch.wording import TextTable, counted
from spanperch_core.bridge import Bridge
from spanperch_core.finding import Damage
from spanperch_core.girder_evidence import GirderEvidence
from spanperch_models.girder.wording import about_crack, about_doubt

_SINCE_BASELINE = {
    "new": "It is new since the baseline, or was too small to see then.",
    "grown": "It has grown since the baseline.",
    "unchanged": "It is unchanged since the baseline.",
}


class GirderWording(Wording):
    @property
    def _evidence(self) -> GirderEvidence:
        return cast(GirderEvidence, self.finding.evidence)

    @property
    def _limits_pct(self) -> tuple[float, ...]:
        limit = self._evidence.detection_limit_pct
        return limit.values if limit and self.finding.verdict != "inconclusive" else ()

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
                    "Whole span" if loss.length_m else self.units.length.text(loss.location_m),
                    "–" if loss.length_m else self._intervals(loss),
                    f"{loss.severity_pct:.1f}%",
                    "{:.1f} to {:.1f}%".format(*loss.severity_90_pct),
                    (loss.since_baseline or "–")
                    + (f" (was {was:.0f}%)" if (was := loss.baseline_severity_pct) else ""),
                )
                for number, loss in enumerate(self.finding.damage, 1)
            ],
        )

    def modes_table(self) -> TextTable:
        rows: list[tuple[str, ...]] = [
            (
                str(mode.order),
                f"{mode.frequency_hz:.2f} ± {max(mode.frequency_sd_hz, 0.01):.2f}",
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
            lines.append(
                f"Crack: {crack.location_m:.2f} m (90%: {intervals}), "
                f"{crack.severity_pct:.1f}% (90%: {low:.1f}-{high:.1f})"
            )
        if (guess := self._evidence.wavenet) and lines:
            lines.append(f"Networks alone: {guess.location_m:.2f} m, {guess.severity_pct:.1f}%")
        return lines

    def limits(self) -> list[str]:
        if not (values := self._limits_pct):
            return []
        return [
            f"The detection limit varies along the span, from {min(values):.0f}% to "
            f"{min(max(values), 100):.0f}% loss of bending stiffness. "
            "A smaller loss may have been missed."
        ]

    def csv_rows(self) -> list[dict[str, Any]]:
        losses = [
            asdict(loss)
            | {
                "location_90_m": "; ".join(f"{a:.3f} to {b:.3f}" for a, b in loss.location_90_m),
                "severity_90_pct": "{:.1f} to {:.1f}".format(*loss.severity_90_pct),
            }
            for loss in self.finding.damage
        ]
        limit = {"worst_detection_limit_pct": max(self._limits_pct, default=None)}
        return [row | limit for row in losses or [{}]]

    def _damage_headline(self) -> str:
        cracks = self.finding.cracks
        word = "likely" if cracks and about_doubt(cracks[0]) else "found"
        return f"Damage {word}: {counted(len(cracks), 'crack')}"

    def _damage_paragraphs(self, bridge: Bridge | None) -> tuple[list[str], set[str]]:
        origin, cracks = (bridge and bridge.first_abutment), self.finding.cracks
        paragraphs = [self._crack_text(crack, origin or "the first abutment") for crack in cracks]
        return paragraphs, {sentence for crack in cracks for sentence in about_crack(crack)}

    def _short_parts(self) -> list[str]:
        length = self.units.length
        return [
            f"{crack.severity_pct:.0f}% at {length.text(crack.location_m)}"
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

    def _intervals(self, crack: Damage) -> str:
        length = self.units.length
        spans = (
            f"{length.number(low)} to {length.text(high)}" for low, high in crack.location_90_m
        )
        return " or ".join(spans)

    def _crack_text(self, crack: Damage, origin: str) -> str:
        (low, high), length = crack.severity_90_pct, self.units.length
        sentences = [
            f"Look {length.text(crack.location_m)} from {origin} "
            f"(90% interval {self._intervals(crack)}).",
            f"The section there has lost {crack.severity_pct:.0f}% of its bending stiffness "
            f"({low:.0f} to {high:.0f}%).",
        ]
        if doubt := about_doubt(crack):
            sentences.append(doubt)
        if crack.since_baseline:
            sentences.append(_SINCE_BASELINE[crack.since_baseline])
        if crack.mirror_m is not None:
            sentences.append(f"A crack at {length.text(crack.mirror_m)} also fits: look at both.")
        return " ".join(sentences)
