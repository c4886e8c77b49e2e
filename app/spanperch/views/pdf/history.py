"""A bridge's history on paper."""

from collections.abc import Sequence
from pathlib import Path

from spanperch.report.tables import history_table
from spanperch.units import SI, Units
from spanperch.views.drawing.history import KEY, history_figure
from spanperch.views.pdf.document import PdfDocument
from spanperch.wording import counted
from spanperch_core.errors import InputError
from spanperch_core.files import creating
from spanperch_models.modal.history import JudgedVisit

_LISTED_VISITS = 100


def write_history(
    name: str,
    visits: Sequence[JudgedVisit],
    path: Path,
    force: bool = False,
    units: Units = SI,
    paper: str = "A4",
) -> None:
    if path.suffix.lower() != ".pdf":
        raise InputError(f"{path}: a plot's name must end in .pdf")
    simulated = any(visit.record.simulated for visit in visits)
    pdf = PdfDocument(f"History: {name}", counted(len(visits), "visit"), units, paper, simulated)
    pdf.heading(name, 24)
    latest = visits[-1]
    pdf.facts([("Latest visit", f"{latest.status.capitalize()}. {latest.change.summary}")])
    pdf.bullets(latest.change.notes)
    pdf.figure(history_figure(visits), 480, KEY)
    pdf.heading("The latest visits" if len(visits) > _LISTED_VISITS else "Visits")
    pdf.table(history_table(visits[-_LISTED_VISITS:], units))
    with creating(path, force) as scratch:
        pdf.write(scratch)
