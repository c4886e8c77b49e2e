"""What one report is of."""

from dataclasses import dataclass
from pathlib import Path

from spanperch.records.assessment import Assessment
from spanperch.records.case import Case
from spanperch.records.folder import file_stem
from spanperch.records.review import Revision
from spanperch.units import SI, Units
from spanperch_core.files import fresh_path


@dataclass(frozen=True)
class Report:
    """One revision of one recording. The PDF uses `units`; CSV and JSON are always SI."""

    case: Case
    revision: Revision
    units: Units = SI
    paper: str = "A4"

    @property
    def assessment(self) -> Assessment:
        return self.case.assessment_of(self.revision)

    @property
    def simulated(self) -> bool:
        return self.case.recording.simulated or self.revision.finding.simulated

    def fresh_path(self, folder: Path, suffix: str = ".pdf") -> Path:
        names = dict.fromkeys((self.case.name, self.case.path.stem))
        stem = "-".join((*map(file_stem, names), f"rev{self.revision.number}"))
        return fresh_path(folder, stem, suffix) if folder.is_dir() else folder / (stem + suffix)
