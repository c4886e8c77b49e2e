"""The run sheet for the pilots and the driver."""

from pathlib import Path

from spanperch.fieldwork.briefing import crew_orders, plan_facts
from spanperch.kinds.overview import overview_of
from spanperch.records.folder import BridgeFolder
from spanperch.units import Units
from spanperch.views.diagram import elevation
from spanperch.views.drawing.plan import plan_scene
from spanperch.views.kinds.drawing import drawing_of
from spanperch.views.pdf.document import PdfDocument
from spanperch.views.theme import LIGHT
from spanperch.wording import TextTable, abutment_names, vehicle_summary
from spanperch_core.files import creating
from spanperch_core.plan import Plan


def write_run_sheet(
    folder: BridgeFolder,
    plan: Plan,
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
    pdf.facts([("Structure", overview_of(bridge).summary(units)), *plan_facts(plan)])
    for warning in plan.warnings:
        pdf.paragraph(warning, colour=LIGHT.warning)
    scene = plan_scene(bridge, plan.layouts, 0)
    caption = f"The first pass. Distances are from {first}."
    if bridge.lean:
        caption += " On the skew, each counts from the bearing line, parallel to the deck's edge."
    if bridge.has_width:
        caption += f" Count across from the left edge, as seen from {first}."
    pdf.figure(elevation(scene), drawing_of(bridge).height, caption)
    if not plan.record_s:
        route = f"Cross from {first} to {second}, only when called, in the same lane each time."
        if plan.lanes_m:
            route = (
                "Cross only when called, with the truck's centre where each pass says. "
                f"The left edge is as seen from {first}."
            )
        if plan.speeds_m_s:
            route = f"Weigh each axle first, and change nothing on the truck afterwards. {route}"
        pdf.heading("Driver")
        pdf.bullets(
            [
                f"Vehicle: {vehicle_summary(folder.vehicle, units)}.",
                route,
                "Reach the speed before the bridge, and hold it until well past. Keep other "
                "traffic off the bridge until the station says that the pass is recorded.",
            ]
        )
    pdf.heading("Pilots")
    pdf.bullets(
        [
            "One drone flies at a time, in the order below. Perch and let go only when told to.",
            "A drone that holds must not be touched. "
            f"No perch may last over {plan.max_perch_s / 60:g} minutes.",
        ]
    )
    names = [*map(str, range(1, len(plan.layouts) + 1)), "End"]
    rows = [
        (name, "\n".join(crew_orders(plan, k, units, bridge)), "", "")
        for k, name in enumerate(names)
    ]
    pdf.table(TextTable(("Pass", "Before the pass", "Time recorded", "Remarks"), list(rows)))
    with creating(path, force) as scratch:
        pdf.write(scratch)
