"""A bridge's visits in turn, each judged on those before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spanperch_core.change import ModalChange, Status
from spanperch_core.recording import Recording
from spanperch_models.modal.compare import ModalRecord, Tracker
from spanperch_models.modal.pairing import paired_modes
from spanperch_models.modal.results import ModalAnalysis, Mode

_LISTED_ERROR = 0.0055  # another crew's sensors and software; a history then learns it


@dataclass(frozen=True, eq=False)
class JudgedVisit:
    """`change` is since `reference`, which is the visit itself where its status is baseline."""

    record: ModalRecord
    reference: ModalRecord
    change: ModalChange

    @property
    def status(self) -> Status:
        if self.record is self.reference:
            return "baseline"
        return "changed" if self.record.damaged_since == self.reference.name else self.change.status


def in_date_order[Dated: (Recording, ModalRecord)](visits: Sequence[Dated]) -> list[Dated]:
    """As given, unless every one has a date."""
    if not all(visit.recorded_at for visit in visits):
        return list(visits)
    return sorted(visits, key=lambda each: each.recorded_at.timestamp() if each.recorded_at else 0)


def listed_modes(frequencies_hz: Mapping[str, float]) -> ModalAnalysis:
    """Frequencies that someone else found, by their columns' names."""
    nothing = np.empty(0)
    modes = [
        Mode(hz, _LISTED_ERROR * hz, 0, 0, nothing, nothing, (), name=name)
        for name, hz in frequencies_hz.items()
    ]
    return ModalAnalysis((), tuple(sorted(modes, key=lambda mode: mode.frequency_hz)))


def history_of(records: Sequence[ModalRecord]) -> list[JudgedVisit]:
    """`records` are oldest first. A rehearsal is never the reference of a measured visit."""
    visits: list[JudgedVisit] = []
    references: dict[bool, tuple[ModalRecord, Tracker]] = {}
    for index, record in enumerate(records):
        if record.simulated in references and not record.restarts:
            reference, tracker = references[record.simulated]
            is_damaged = record.damaged_since == reference.name
            change = tracker.judged(record.analysis, record.temperature_c)
            if is_damaged and not change.flagged:
                summary = "The fit found new damage, which its frequencies alone do not show."
                change = replace(change, summary=summary)
            visits.append(JudgedVisit(record, reference, change))
            continue
        followed = _with_later_columns(record.analysis, records[index:])
        references.pop(record.simulated, None)
        if record.analysis.modes:
            tracker = Tracker(followed, record.analysis, record.temperature_c, record.scatter)
            references[record.simulated] = record, tracker
        modes = tuple(pair.change for pair in paired_modes(record.analysis, followed))
        summary = "The reference for later visits." if modes else "This visit shows no mode."
        visits.append(JudgedVisit(record, record, ModalChange(modes, summary=summary)))
    return visits


def _with_later_columns(first: ModalAnalysis, records: Sequence[ModalRecord]) -> ModalAnalysis:
    """A table may give a mode only from some later row on."""
    modes = (mode for record in reversed(records) for mode in record.analysis.modes)
    if not (named := {mode.name: mode for mode in modes if mode.name}):
        return first
    return replace(first, modes=tuple(sorted(named.values(), key=lambda m: m.frequency_hz)))
