"""The head of a report's first page."""

from spanperch.records.register import Register
from spanperch.report import prose
from spanperch.views.pdf.document import PdfDocument
from spanperch.views.theme import LIGHT


def add_title(
    pdf: PdfDocument, name: str, register: Register, simulated: bool, *facts: tuple[str, str]
) -> None:
    if register.agency:
        pdf.paragraph(register.agency, 15, LIGHT.accent)
    pdf.heading(name, 22)
    if simulated:
        pdf.paragraph(prose.SIMULATED_WARNING, colour=LIGHT.warning)
    pdf.facts([*prose.register_facts(register), *facts])
