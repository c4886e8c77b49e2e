"""Begin or resume a visit in a bridge folder. The window and the command line both do it here."""

import importlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from spanperch.kinds.planner import plan_for
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import open_recording
from spanperch.records.review_files import load_review, tie_review
from spanperch.station.station import Station
from spanperch.station.visit import Visit
from spanperch.station.visit_plan import VisitPlan, configurations_left
from spanperch_core.errors import InputError, require_between

# Passes made days apart would mix two temperatures, and so two bridges, into one visit.
RESUMABLE_FOR = timedelta(hours=24)


@dataclass(frozen=True)
class Interrupted:
    path: Path
    passes_left: int


def interrupted_visit(folder: BridgeFolder) -> Interrupted | None:
    """The latest visit, if it stopped short. One that was signed off stays as it was signed."""
    planned = folder.load_tests() if folder.description.plan.load_test else folder.visits()
    path = folder.unfinished_visit() or next(reversed(planned), None)
    if path is None:
        return None
    recording = open_recording(path)
    if any(revision.sign_off for revision in load_review(recording).revisions):
        return None
    if recording.recorded_at and datetime.now(UTC) - recording.recorded_at > RESUMABLE_FOR:
        return None
    left = configurations_left(recording)
    return Interrupted(path, left) if left else None


def load_pass_checks() -> None:
    """Takes seconds. Done before a visit, so that its first pass is checked at once."""
    for name in ("analysis", "load_test.runs"):
        importlib.import_module(f"spanperch_models.{name}")


def get_ready_for_finding(folder: BridgeFolder) -> None:
    from spanperch.records.baselines import kept_baseline
    from spanperch_models.analysis import get_ready

    with suppress(InputError):  # the finding says what is wrong with the baseline
        if not folder.description.plan.load_test:
            get_ready(folder.bridge, kept_baseline(folder.baseline) if folder.baseline else None)


def begin_visit(
    station: Station,
    folder: BridgeFolder,
    resume: Path | None = None,
    temperature_c: float | None = None,
) -> Visit:
    if temperature_c is not None:
        require_between("the temperature", temperature_c, -60, 80, "°C")
    if resume:
        tie_review(resume)
        return Visit.resume(station, resume, temperature_c)
    plan = plan_for(folder)
    vehicle = None if plan.record_s else folder.vehicle
    orders = VisitPlan(
        plan.layouts,
        folder.bridge,
        vehicle,
        plan.record_s,
        temperature_c,
        plan.lanes_m,
        plan.max_perch_s,
        plan.speeds_m_s,
    )
    return Visit(station, orders, folder.new_visit_path(load_test=bool(plan.speeds_m_s)))
