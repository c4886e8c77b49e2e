"""A frame's piers in words and tables."""

from typing import Any, cast

from spanperch.kinds.wording import Wording
from spanperch.wording import TextTable, chance_text, counted
from spanperch_core.finding import Finding
from spanperch_core.frame_evidence import CnnEstimate, FrameEvidence, PierFinding
from spanperch_core.piers import PIER_STATES

UNDECIDED = "undecided"


def pier_states(finding: Finding) -> list[tuple[PierFinding, str]]:
    """Each pier, and what to call it: intact only where that is settled."""
    piers = cast(FrameEvidence, finding.evidence).piers if finding.evidence else None
    if finding.verdict == "inconclusive" or finding.even_loss_pct:
        return [(pier, UNDECIDED) for pier in piers or ()]
    return [(p, "unsettled" if p.is_doubtfully_intact else p.state) for p in piers or ()]


def pier_chance(pier: PierFinding) -> str:
    return f"{chance_text(pier.probability)} likely{' intact' * pier.is_doubtfully_intact}"


class FrameWording(Wording):
    @property
    def _cnn(self) -> CnnEstimate | None:
        return cast(FrameEvidence, self.finding.evidence).cnn

    @property
    def _piers(self) -> list[tuple[int, PierFinding, str]]:
        return [(number, *each) for number, each in enumerate(pier_states(self.finding), 1)]

    def damage_table(self) -> TextTable:
        rows: list[tuple[str, ...]] = []
        for number, pier, state in self._piers:
            chances = [chance_text(each) for each in pier.probabilities if state != UNDECIDED]
            rows.append((str(number), state, *(chances or ["–"] * len(PIER_STATES))))
        return TextTable(("Pier", "State", *map(str.capitalize, PIER_STATES)), rows)

    def terminal_lines(self) -> list[str]:
        lines = [f"Pier {k}: {s} ({pier_chance(p)})" for k, p, s in self._piers if s != UNDECIDED]
        if lines and self._cnn:
            lines.append(f"CNN alone: {', '.join(self._cnn.piers)}")
        return lines

    def csv_rows(self) -> list[dict[str, Any]]:
        return [
            {"pier": number, "pier_state": state, "pier_probability": pier.probability}
            for number, pier, state in self._piers
            if self.finding.verdict != "inconclusive"
        ]

    def _damage_headline(self) -> str:
        count = sum(pier.is_damaged for _, pier, _ in self._piers)
        return f"Damage found in {counted(count, 'pier')}" if count else "Pier damage found"

    def _short_parts(self) -> list[str]:
        return [f"pier {k} {s}" for k, _, s in self._piers if s not in ("intact", UNDECIDED)]

    def _first_guess(self) -> str:
        if not self._cnn:
            return ""
        piers = ", ".join(f"pier {k} {state}" for k, state in enumerate(self._cnn.piers, 1))
        return f"The network's first guess was {piers}. The verdict comes from fitting the frame."
