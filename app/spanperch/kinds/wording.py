"""A finding in an inspector's words, the same in the terminal, the window and the report."""

from dataclasses import asdict, dataclass
from typing import Any

from spanperch.units import SI, Units
from spanperch.wording import TextTable, counted, with_local_lengths
from spanperch_core.bridge import Bridge, implementation
from spanperch_core.finding import Damage, Finding


@dataclass(frozen=True)
class Wording:
    """This one serves where only modes were found. `units` are the reader's."""

    finding: Finding
    units: Units = SI

    def headline(self) -> str:
        if self.finding.verdict == "inconclusive":
            is_changed = self.finding.status == "changed"
            return "Changed, cause not found" if is_changed else "Inconclusive: no verdict"
        if self.finding.verdict == "intact":
            return "No damage detected"
        if self.finding.even_loss_pct:
            return ", and ".join(("Damage found: stiffness lost throughout", *self._counts()))
        return self._damage_headline()

    def explanation(self, bridge: Bridge | None) -> list[str]:
        """The paragraphs under the headline."""
        finding, (lines, restated) = self.finding, self._damage_paragraphs(bridge)
        if finding.verdict == "inconclusive" and finding.status == "changed" and finding.change:
            lines += [finding.change.summary, *finding.change.notes]
        elif finding.verdict == "inconclusive":
            lines.append(
                "This visit does not show that the bridge is sound, nor that it is damaged."
            )
        reasons = (reason for reason in finding.reasons if reason not in restated)
        lines += [with_local_lengths(reason, self.units) for reason in reasons]
        if finding.change and finding.change.summary not in ("", *finding.reasons, *lines):
            lines.append(f"Status: {finding.status}. {finding.change.summary}")
        return lines

    def short(self) -> str:
        """For one cell of a table."""
        finding = self.finding
        if finding.verdict != "damaged" and finding.change and finding.change.flagged:
            return finding.change.summary
        if finding.verdict != "damaged":
            return finding.reasons[0] if finding.reasons else ""
        even = [f"{finding.even_loss_pct:.0f}% throughout"] if finding.even_loss_pct else []
        return "; ".join((*even, *self._short_parts()))

    def network_text(self) -> str:
        """Empty where no network was tried."""
        finding, guess = self.finding, self._first_guess()
        model = finding.trained_model and f"{finding.trained_model}, trained for this bridge"
        used = guess and f"The model used was {model or 'the bundled one'}."
        return " ".join(filter(None, (guess, used, finding.model_note)))

    def damage_table(self) -> TextTable:
        return TextTable((), [])

    def modes_table(self) -> TextTable:
        hertz = enumerate(self.finding.frequencies_hz, 1)
        return TextTable(("Mode", "Frequency, Hz"), [(str(k), f"{hz:.2f}") for k, hz in hertz])

    def terminal_lines(self) -> list[str]:
        return []

    def limits(self) -> list[str]:
        """What this visit could have missed."""
        return []

    def csv_rows(self) -> list[dict[str, Any]]:
        """One for each thing found, in SI units."""
        return []

    def _counts(self) -> list[str]:
        """Of each sort of local damage."""
        zones = sum(loss.length_m is not None for loss in self.finding.cracks)
        counts = {"crack": len(self.finding.cracks) - zones, "softened zone": zones}
        return [counted(count, noun) for noun, count in counts.items() if count]

    def _damage_headline(self) -> str:
        return "Damage found"

    def _damage_paragraphs(self, bridge: Bridge | None) -> tuple[list[str], set[str]]:
        """And the finding's reasons that they say again, in the reader's units."""
        return [], set()

    def _short_parts(self) -> list[str]:
        return []

    def _first_guess(self) -> str:
        return ""

    def _intervals(self, loss: Damage) -> str:
        return " or ".join(self.units.length.range_text(*each) for each in loss.location_90_m)

    def _loss_rows(self) -> list[dict[str, Any]]:
        return [
            asdict(loss)
            | {
                "location_90_m": "; ".join(f"{a:.3f} to {b:.3f}" for a, b in loss.location_90_m),
                "severity_90_pct": "{:.1f} to {:.1f}".format(*loss.severity_90_pct),
            }
            for loss in self.finding.damage
        ]


def extent_m(loss: Damage) -> tuple[float, float]:
    """Where it begins and ends. A crack does both at one place."""
    half_m = (loss.length_m or 0) / 2
    return max(loss.location_m - half_m, 0), loss.location_m + half_m


def extent_text(loss: Damage, units: Units) -> str:
    """Such as "9 to 11 m", or "10 m" for a crack."""
    length = units.length
    ends_m = (round(end_m, 1) for end_m in extent_m(loss))  # they are known no better
    return length.range_text(*ends_m) if loss.length_m else length.text(loss.location_m)


def severity_cells(loss: Damage) -> tuple[str, str, str]:
    """For a table: the loss, its interval, and its history."""
    was = f" (was {loss.baseline_severity_pct:.0f}%)" if loss.baseline_severity_pct else ""
    interval = "{:.1f} to {:.1f}%".format(*loss.severity_90_pct)
    return f"{loss.severity_pct:.1f}%", interval, (loss.since_baseline or "–") + was


def frequency_cell(frequency_hz: float, sd_hz: float) -> str:
    return f"{frequency_hz:.2f} ± {max(sd_hz, 0.01):.2f}"


def wording_of(finding: Finding, units: Units = SI) -> Wording:
    made = implementation(Wording, finding.evidence.kind) if finding.evidence else Wording
    return made(finding, units)
