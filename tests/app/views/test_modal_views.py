import json

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from ambient import Deck, ambient
from spanperch.views.modal.history_view import HistoryView
from spanperch.views.modal.modes_view import ModesView
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_models.modal.compare import ModalRecord
from spanperch_models.modal.history import history_of


def deck(second_hz=9.0, **fields):
    return ambient(Deck((4.0, second_hz), (0.01, 0.01)), duration_s=200, rate_hz=25, **fields)


def shown(qtbot, view):
    qtbot.addWidget(view)
    view.resize(1100, 700)
    view.show()
    return view


def settle(qtbot, view):
    qtbot.waitUntil(lambda: not view.busy.busy, timeout=60_000)


def test_a_click_on_a_pole_lists_it_and_the_list_can_be_saved(qtbot, tmp_path):
    view = shown(qtbot, ModesView())
    view.set_recording(deck())
    settle(qtbot, view)
    view.grab()
    assert [mode.frequency_hz for mode in view.modes] == pytest.approx([4, 9], rel=0.005)
    pole = next(
        p for p in view.plots.picture.poles if p.order == 6 and abs(p.frequency_hz - 9) < 0.05
    )
    at = view.plots.diagram.vb.mapViewToScene(QPointF(np.log10(pole.frequency_hz), pole.order))
    qtbot.mouseClick(
        view.plots.viewport(), Qt.MouseButton.LeftButton, pos=view.plots.mapFromScene(at)
    )
    assert view.chosen.frequency_hz == pole.frequency_hz
    view.save(tmp_path / "modes.json")
    assert (
        sum(mode["picked"] for mode in json.loads((tmp_path / "modes.json").read_text())["modes"])
        == 1
    )
    view.remove_button.click()
    assert view.table.rowCount() == 2


def test_the_shape_moves(qtbot):
    view = shown(qtbot, ModesView())
    view.set_recording(deck())
    settle(qtbot, view)
    first = view.shape.grab().toImage()
    qtbot.waitUntil(lambda: view.shape.grab().toImage() != first, timeout=60_000)


def test_a_recording_with_no_modes_says_why(qtbot):
    view = shown(qtbot, ModesView())
    view.set_recording(Recording((Pass("001", (Channel("<b>a", np.zeros(500), 100),)),)))
    settle(qtbot, view)
    view.grab()
    assert view.table.rowCount() == 0
    assert "<b>a left out" in view.notes.text()


def test_the_history_shows_the_shift_and_the_temperature(qtbot):
    view = shown(qtbot, HistoryView())
    view.show_visits(history_of([ModalRecord.of(deck())]))
    assert "needs two visits" in view.verdict.text()
    visits = deck(attributes={"temperature_c": 4}), deck(8.6, seed=1)
    view.show_visits(history_of([*map(ModalRecord.of, visits)]))
    view.grab()
    assert [view.table.item(row, 2).text() for row in (0, 1)] == ["4 °C", "Not noted"]
    assert "1 of 2 matched modes" in view.verdict.text()
