import json
from dataclasses import replace
from datetime import UTC, datetime
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader
from PySide6.QtCore import QRectF

from ambient import DECK, ambient
from spanperch import api
from spanperch.kinds.planner import plan_for
from spanperch.records.folder import BridgeFolder
from spanperch.records.visits import add_visit
from spanperch.station.placement import placement_at
from spanperch.station.visit_plan import VisitPlan
from spanperch.views.kinds.points import drawing
from spanperch_core.location import Location
from spanperch_core.points import Points
from spanperch_core.points_plan import plan_points
from spanperch_models.modal.results import Mode, Point


@pytest.fixture
def arch(cli, tmp_path):
    points = ("Crown: 20", "Crown, sideways: 20 lateral", "=Quarter: 32'-10\"", "End: 100 ft")
    words = [word for point in points for word in ("--point", point)]
    status, out, err = cli("bridge", tmp_path / "arch", "--name", "Arch", "--span", 40, *words)
    assert status == 0 and "4 named points" in out and "Vehicle" not in out, err
    return BridgeFolder.open(tmp_path / "arch")


def test_points_are_typed_in_any_unit_and_measured_in_their_own_direction(arch):
    assert arch.bridge.positions_m == pytest.approx((20, 20, 10.0076, 30.48))
    assert placement_at(Location(name="Crown"), arch.bridge, "plan").axis is None
    assert placement_at(Location(name="Crown, sideways"), arch.bridge, "plan").axis == (0, 1, 0)
    orders = VisitPlan(plan_for(arch).layouts, arch.bridge, None, 120)
    assert (orders.excitation, orders.waits_for_traffic) == ("ambient", False)
    with pytest.raises(api.InputError, match="must be one of Crown"):
        placement_at(Location(20), arch.bridge, "plan")


@pytest.mark.parametrize(
    ("point", "cause"),
    [
        ("Crown", "a name and a position"),
        ("Crown: 50", "position of Crown"),
        ("7: 5", "not a number"),
    ],
)
def test_a_bad_point_is_refused(cli, tmp_path, point, cause):
    status, _, err = cli("bridge", tmp_path / "a", "--name", "A", "--span", 40, "--point", point)
    assert status == 2 and cause in err and not (tmp_path / "a").exists()


def test_an_import_takes_only_the_structures_own_points(cli, arch, tmp_path):
    rows = np.column_stack([np.arange(500) / 100, np.random.default_rng(0).normal(size=500)])
    np.savetxt(tmp_path / "a.csv", rows, delimiter=",", header="time (s),az (g)", comments="")
    words = "import", tmp_path / "a.csv", "--like", arch.path, "-o", tmp_path / "a.h5", "--position"
    assert "must be one of Crown" in cli(*words, "az=Keystone")[2]
    assert cli(*words, "az=Crown")[0] == 0
    assert api.open(tmp_path / "a.h5").passes[0].channels[0].point == "Crown"


@given(st.lists(st.booleans(), min_size=1, max_size=15), st.integers(2, 8))
def test_a_plan_covers_every_point_within_the_perch_limit_and_its_passes_join(laterals, drones):
    structure = Points.of(60, [(f"P{k}", 4.0 * k, each) for k, each in enumerate(laterals)])
    plan = plan_points(structure, drones)
    assert plan.locations == set(structure.named_perches)
    assert plan.longest_perch_s <= 300
    assert set.intersection(*(set(layout.values()) for layout in plan.layouts))


def test_a_structure_of_points_has_a_run_sheet_a_status_and_a_report(cli, arch, tmp_path, qapp):
    assert cli("prepare", arch.path, "--drones", 4, "-o", tmp_path / "sheet.pdf")[0] == 0
    (layout,) = plan_for(BridgeFolder.open(arch.path)).layouts
    for year, factor in ((2025, 1), (2026, 0.92)):
        deck = replace(DECK, frequencies_hz=tuple(factor * np.array(DECK.frequencies_hz)))
        (one,) = ambient(deck, ((3.0, 7.0, 11.0, 16.0),), seed=year).passes
        channels = (c.moved_to(at) for c, at in zip(one.channels, layout.values(), strict=True))
        when = datetime(year, 6, 1, 12, tzinfo=UTC)
        visit = api.Recording((replace(one, channels=tuple(channels)),), arch.bridge, None, when)
        api.save(visit, tmp_path / "v.h5", force=True)
        path = add_visit(arch, tmp_path / "v.h5")
    assert api.open(path).bridge == arch.bridge
    finding = json.loads(cli("analyze", path, "--json")[1])
    assert (finding["verdict"], finding["status"]) == ("inconclusive", "changed")
    assert cli("batch", tmp_path / "arch")[1].split()[-1] == "changed"
    api.report(path, tmp_path / "r.pdf")
    for name in ("sheet.pdf", "r.pdf"):
        text = " ".join(page.extract_text() for page in PdfReader(tmp_path / name).pages)
        assert "Crown" in text and "beam" not in text.lower() and "pier" not in text.lower()
    assert "CHANGED" in text


def test_a_shape_is_drawn_in_the_points_order_along_the_bridge_and_by_direction(arch, monkeypatch):
    lines = []
    monkeypatch.setattr(drawing, "draw_line_shape", lambda *args: lines.append(args[2:4]))
    names = ("End", "Crown, sideways", "=Quarter", "Crown")
    points = tuple(Point(name, Location(name=name)) for name in names)
    mode = Mode(2.0, 0.01, 0.01, 0.001, np.array([0.5, 0.1, 0.7, 1.0]), np.zeros(4), ())
    drawing.PointsDrawing(arch.bridge).mode_shape(Mock(), QRectF(0, 0, 600, 200), mode, points, 1)
    assert [list(shown.shape) for shown, _ in lines] == [[0.7, 1.0, 0.5], [0.1]]
    assert [round(point.position_m) for point in lines[0][1]] == [10, 20, 30]
