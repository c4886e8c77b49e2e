from dataclasses import replace

from PySide6.QtWidgets import QLabel

from spanperch.records.folder import BridgeFolder
from spanperch.records.trained import model_paths
from spanperch_core.frame import PAPER_FRAME
from spanperch_core.vehicle import Vehicle
from spanperch_models.finetune import frame


def test_training_shows_progress_waits_for_a_visit_and_can_be_cancelled(
    person, tmp_path, monkeypatch
):
    tee = replace(PAPER_FRAME, spans_m=(60.0, 60.0), pier_heights_m=(30.0,), identity="Tee")
    folder = BridgeFolder.create(tmp_path / "tee", tee, Vehicle())
    person.open(folder.path)
    person.press(person.window.specialist_button)
    person.press(person.window.steps["Train"])
    page = person.window.pages["Train"]
    person.settle()
    assert "No model has been trained" in page.standing.text()

    def says(words):
        return any(words in each.text() for each in page.busy.findChildren(QLabel))

    person.press(page.train_button)
    person.wait(lambda: says("Simulating records"))
    page.workspace.visit_under_way = True
    person.wait(lambda: says("waits for the visit"))
    person.press(page.busy.cancel_button)
    page.workspace.visit_under_way = False
    assert model_paths(folder) == []

    monkeypatch.setattr(frame, "STEPS", 2)
    monkeypatch.setattr(frame, "_CASES", 20)
    person.press(page.train_button)
    person.settle()
    (path,) = model_paths(folder)
    assert page.models.currentText() == path.stem and "did not beat" in page.standing.text()
    assert page.accuracy.item(0, 0).text() == "Piers graded right"
    path.with_suffix(".safetensors").write_bytes(b"")
    page.refresh()
    person.settle()
    assert "is damaged" in page.standing.text() and not page.accuracy.isVisible()
