import numpy as np
import pytest
from PySide6.QtCore import Qt

from spanperch.importers import mapping
from spanperch.views.importing.column_table import CHANNEL, NAME, PLACE, UNIT
from spanperch.views.importing.dialog import ImportDialog
from spanperch_core.hdf5_reader import read_recording


@pytest.fixture
def opened(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(mapping, "user_config_path", lambda _: tmp_path / "settings")

    def run(*names, heading="time,a,b"):
        values = np.random.default_rng(0).normal(0, 0.1, (50, 2))
        for name in names:
            rows = "".join(f"{5 * k},{a:.4f},{b:.4f}\n" for k, (a, b) in enumerate(values))
            (tmp_path / name).write_text(f"{heading}\n{rows}")
        dialog = ImportDialog([tmp_path / name for name in names])
        qtbot.addWidget(dialog)
        dialog.show()
        qtbot.waitUntil(lambda: not dialog.busy.busy, timeout=60_000)
        return dialog

    return run


def finish(qtbot, dialog):
    dialog.import_button.click()
    qtbot.waitUntil(lambda: not dialog.busy.busy, timeout=60_000)
    return dialog.path and read_recording(dialog.path)


def test_it_asks_then_imports_and_remembers(qtbot, opened):
    dialog = opened("may.csv")
    assert not dialog.import_button.isEnabled()
    assert "choose a Unit" in dialog.status.text()
    dialog.table.item(1, NAME).setCheckState(Qt.CheckState.Unchecked)
    dialog.table.item(2, UNIT).setText("mg")
    assert "a Time unit" in dialog.status.text()
    dialog.time_unit.setCurrentText("ms")
    dialog.table.item(2, CHANNEL).setText("midspan")
    dialog.table.item(2, PLACE).setText("4,5")
    dialog.temperature.setText("-3")
    assert "1 channel at about 200 Hz" in dialog.status.text()
    may, june = finish(qtbot, dialog), finish(qtbot, opened("june.csv"))
    assert dialog.result()
    for recording in (may, june):
        (channel,) = recording.passes[0].channels
        assert (channel.name, channel.position_m, channel.rate_hz) == ("midspan", 4.5, 200)
        assert channel.scale_m_s2 == pytest.approx(9.80665e-3)
    assert (may.attributes["temperature_c"], june.attributes) == (-3, {})


def test_like_files_share_units_but_not_positions(qtbot, opened):
    dialog = opened("north.csv", "south.csv", heading="time (ms),a,b")
    dialog.table.item(1, PLACE).setText("2")
    dialog.unit.setCurrentText("g")
    recording = finish(qtbot, dialog)
    assert [one.channels[0].position_m for one in recording.passes] == [2, None]


def test_a_wrong_entry_or_an_existing_file_is_explained(qtbot, opened, tmp_path):
    dialog = opened("may.csv", heading="time (ms),a (g),b (g)")
    dialog.table.item(1, PLACE).setText("4 or so")
    assert "not a number" in dialog.status.text()
    (tmp_path / "kept.h5").write_text("kept")
    dialog.output.setText(str(tmp_path / "kept.h5"))
    assert finish(qtbot, dialog) is None
    assert dialog.busy.notice.text().endswith("already exists; choose another name")
    assert dialog.import_button.isEnabled()
    assert (tmp_path / "kept.h5").read_text() == "kept"
