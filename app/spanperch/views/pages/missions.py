"""Turn the plan into missions: describe the site, then export them or upload one."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from spanperch.fieldwork.mission_export import export_missions
from spanperch.records.folder import BridgeFolder
from spanperch.records.register import typed_coordinates
from spanperch.station.keys import station_key
from spanperch.views.background import BusyBar
from spanperch.views.file_dialogs import ask_for_folder
from spanperch.views.quantities import QuantityField, current_units
from spanperch.views.widgets import (
    Table,
    button,
    captioned,
    card,
    choice,
    column,
    confirm,
    label,
    panel,
    row,
)
from spanperch.wording import abutment_names, counted, with_local_lengths
from spanperch_core.deck import Deck
from spanperch_core.errors import InputError, in_window
from spanperch_core.files import replacing
from spanperch_core.plan import Plan
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.missions.conversation import Conversation
from spanperch_firmware_bridge.missions.mission import Mission, plan_missions
from spanperch_firmware_bridge.missions.site import Coordinates, Site, read_site
from spanperch_firmware_bridge.missions.upload import require_safe, upload


class MissionDialog(QDialog):
    def __init__(self, parent: QWidget, folder: BridgeFolder, plan: Plan) -> None:
        super().__init__(parent)
        self.setWindowTitle("Missions")
        self.resize(1060, 620)
        self._folder, self._plan = folder, plan
        self.missions: list[Mission] = []
        self.places = [QLineEdit(placeholderText="latitude, longitude") for _ in range(3)]
        self.deck_width = QuantityField("Deck width", "length")
        if isinstance(folder.bridge, Deck):
            self.deck_width.set_values(folder.bridge.width_m)
        self.flight_height = QuantityField("Height above launch", "length")
        self.altitude = QuantityField("Its altitude above sea level", "length")
        self.standoff = QuantityField("Distance from the edge", "length", Site.standoff_m)
        self.side = choice({"Left": "left", "Right": "right"}, self._forget)
        self.zones = QPlainTextEdit(
            placeholderText="lat, lon; lat, lon; lat, lon", tabChangesFocus=True
        )
        self.zones.textChanged.connect(self._forget)
        lengths = (self.deck_width, self.flight_height, self.standoff)
        for line in (*self.places, *lengths, self.altitude):
            line.textEdited.connect(self._forget)
        self.moves = Table(("Move", "Flight"))
        self.firmware = choice({"ArduPilot": "ardupilot", "PX4": "px4"})
        self.link = QLineEdit("udpin:127.0.0.1:14551")
        self.busy = BusyBar()
        self.make_button = button("Save the site, and make the missions", self._make, "primary")
        self.export_button = button("Export for QGroundControl…", self._export)
        self.check_button = button("Check parameters", self._check)
        self.upload_button = button("Upload this move…", self._upload)
        first, second = abutment_names(folder.bridge)
        site = card(
            row(captioned(first, self.places[0]), captioned(second, self.places[1])),
            row(
                (captioned("Launch point", self.places[2]), 1),
                captioned(self.altitude.name, self.altitude),
                captioned("Side, looking along", self.side),
            ),
            row(*(captioned(field.name, field) for field in lengths)),
            (captioned("Keep-out zones: one a line, three corners or more", self.zones), 1),
            self.make_button,
            title="Site (WGS 84 degrees, on the deck's centre line)",
        )
        note = (
            "Each mission ends beside the deck; the pilot flies the rest. An upload starts nothing."
        )
        missions = card(
            (self.moves, 1),
            label(note, "small", wrap=True),
            row(
                (captioned("Link to the autopilots, apart from the station's", self.link), 1),
                captioned("Autopilot", self.firmware),
            ),
            row(self.export_button, self.check_button, self.upload_button),
            title="Missions, one move at a time",
        )
        self.controls = panel(row((site, 1), (missions, 1), spacing=12))
        closing = row((self.busy, 100), None, button("Close", self.accept))
        self.setLayout(column((self.controls, 1), closing, margin=12))
        self.busy.stopped.connect(lambda: self.controls.setEnabled(True))
        self.finished.connect(self.busy.cancel)
        self._forget()
        if self._site_path.exists():
            self.busy.start("Reading the site", lambda _: read_site(self._site_path), self._fill)

    @property
    def _site_path(self) -> Path:
        return self._folder.path / "site.json"

    def _fill(self, site: Site) -> None:
        places = (site.first_abutment, site.second_abutment, site.launch)
        for line, place in zip(self.places, places, strict=True):
            line.setText(_text(place))
        self.deck_width.set_values(site.deck_width_m)
        self.flight_height.set_values(site.height_m)
        self.altitude.set_values(*(m for m in [site.launch_altitude_m] if m is not None))
        self.standoff.set_values(site.standoff_m)
        self.side.setCurrentIndex(self.side.findData(site.side))
        self.zones.setPlainText("\n".join("; ".join(map(_text, zone)) for zone in site.keep_out))
        self.busy.start(
            "Routing",
            lambda _: plan_missions(self._plan, site, self._folder.bridge.lean),
            self._list,
        )

    def _forget(self) -> None:
        """Missions made for another site must not be sent."""
        self.busy.cancel()
        self._list([])

    def _list(self, missions: list[Mission]) -> None:
        self.missions = missions
        units = current_units()
        self.moves.show_rows(
            [(str(m.number), with_local_lengths(m.summary, units)) for m in missions]
        )
        self.moves.selectRow(0)
        for control in (self.export_button, self.check_button, self.upload_button):
            control.setEnabled(bool(missions))

    def _make(self) -> None:
        try:
            first, second, launch = (typed_coordinates(line.text()) for line in self.places)
            lines = (line for line in self.zones.toPlainText().splitlines() if line.strip())
            zones = tuple(
                tuple(map(typed_coordinates, line.strip("; ").split(";"))) for line in lines
            )
            width_m, height_m = self.deck_width.value(), self.flight_height.value()
            side, standoff_m = self.side.currentData(), self.standoff.value()
            sea_m = self.altitude.value() if self.altitude.text().strip() else None
            site = Site(first, second, launch, width_m, height_m, side, standoff_m, zones, sea_m)
            with replacing(self._site_path) as scratch:
                scratch.write_text(json.dumps(asdict(site), indent=1), encoding="utf-8")
        except InputError as error:
            return self.busy.say(in_window(error), "danger")
        self._fill(site)

    def _export(self) -> None:
        missions, firmware = self.missions, self.firmware.currentData()
        if folder := ask_for_folder(self, "Write the missions in", self._folder.path):
            self.busy.start(
                "Exporting",
                lambda _: export_missions(missions, folder, firmware, False),
                lambda _: self.busy.say(
                    f"Wrote {counted(len(missions), 'mission')} in {folder}", "good"
                ),
            )

    def _check(self) -> None:
        drones = sorted({mission.move.drone for mission in self.missions})
        self._talk(drones, require_safe, "No failsafe opens a gripper or climbs.")

    def _upload(self) -> None:
        mission = self.missions[self.moves.selected_index() or 0]
        detail = f"It replaces the mission on board: {mission.summary}."
        if confirm(self, f"Upload move {mission.number}?", detail, "Upload"):
            done = f"Move {mission.number} was uploaded and read back."
            self._talk([mission.move.drone], lambda autopilot: upload(autopilot, mission), done)

    def _talk(self, drones: list[int], task: Callable[[Conversation], None], done: str) -> None:
        link, firmware = self.link.text().strip(), self.firmware.currentData()

        def work(progress: Callable[[float], None]) -> None:
            with Endpoint([link], station_key()) as endpoint:
                for index, drone in enumerate(drones):
                    autopilot = Conversation(endpoint, drone, firmware)
                    progress(index / len(drones))
                    task(autopilot)

        def finish(_: None) -> None:
            self.controls.setEnabled(True)
            self.busy.say(done, "good")

        # Any other action would cancel the job, and hide whether the drone took its mission.
        self.controls.setEnabled(False)
        self.busy.start("Talking to the autopilot", work, finish)


def _text(place: Coordinates) -> str:
    return f"{place[0]}, {place[1]}"
