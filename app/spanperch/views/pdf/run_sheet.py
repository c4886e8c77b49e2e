"""The run sheet for the pilots and the driver."""

from pathlib import Path

from spanperch.briefing import crew_orders, plan_facts
from spanperch.records.folder import BridgeFolder
from spanperch.report.tables import TextTable
from spanperch.units import Units
from spanperch.views.drawing.diagram import elevation
from spanperch.views.drawing.plan import plan_scene
from spanperch.views.pdf.document import PdfDocument
from spanperch.views.theme import LIGHT
from spanperch.wording import abutment_names, bridge_summary, vehicle_summary
from spanperch_core.bridge import Girder
from spanperch_core.files import creating
from spanperch_core.frame_plan import FramePlan
from spanperch_core.plan import MAX_PERCH_S, Plan


def write_run_sheet(
    folder: BridgeFolder,
    plan: Plan | FramePlan,
    path: Path,
    units: Units,
    paper: str,
    force: bool = False,
) -> None:
    bridge = folder.bridge
    first, second = abutment_names(bridge)
    footer = "Times and batteries are planning estimates, not flight measurements."
    pdf = PdfDocument(f"Run sheet: {bridge.identity}", footer, units, paper)
    pdf.heading(bridge.identity, 24)
    pdf.facts([("Structure", bridge_summary(bridge, units)), *plan_facts(plan)])
    for warning in plan.warnings:
        pdf.paragraph(warning, colour=LIGHT.warning)
    scene = plan_scene(bridge, plan.configurations, 0)
    pdf.figure(
        elevation(scene),
        170 if isinstance(bridge, Girder) else 230,
        f"The first pass. Distances are from {first}.",
    )
    if isinstance(bridge, Girder):
        pdf.heading("Driver")
        pdf.bullets(
            [
                f"Vehicle: {vehicle_summary(folder.vehicle, units)}.",
                f"Cross from {first} to {second}, only when called, in the same lane each time.",
                "Reach the speed before the bridge, and hold it until well past. Keep other "
                "traffic off the bridge until the station says that the pass is recorded.",
            ]
        )
    pdf.heading("Pilots")
    pdf.bullets(
        [
            "One drone flies at a time, in the order below. Perch and let go only when told to.",
            "A drone that holds must not be touched. "
            f"No perch may last over {MAX_PERCH_S / 60:g} minutes.",
        ]
    )
    names = [*map(str, range(1, len(plan.configurations) + 1)), "End"]
    rows = [(name, "\n".join(crew_orders(plan, k, units)), "", "") for k, name in enumerate(names)]
    pdf.table(TextTable(("Pass", "Before the pass", "Time recorded", "Remarks"), list(rows)))
    with creating(path, force) as scratch:
        pdf.write(scratch)
