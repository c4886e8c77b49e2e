"""Choose how the drones are heard."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from spanperch.records.preferences import preferences
from spanperch.views.specialist import for_specialists
from spanperch.views.widgets import Table, button, captioned, card, column, label, row
from spanperch_firmware_bridge.links import serial_ports

_NETWORK = (
    ("udpin:127.0.0.1:14550", "This computer only: a MAVLink router, or simulated drones"),
    ("udpin:0.0.0.0:14550", "Wi-Fi: listens on every network that this computer is on"),
)
_BAUD_RATES = ((57600, "A telemetry radio"), (921600, "A cable or a fast radio"))


class LinkPicker(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._offered: list[tuple[str, str]] = []
        self.choices = Table(("How the drones are heard",))
        self.choices.itemSelectionChanged.connect(self._take_choice)
        self.link = QLineEdit(preferences().link)
        self.keep_log = QCheckBox(
            "Also keep a MAVLink telemetry log (about 120 MB an hour for each drone)"
        )
        self._ports = label(role="small")
        self.connect_button = button("Connect", role="primary", shortcut="Return")
        self.pair_button = button("Pair a drone…")
        body = card(
            label("Connect to the drones", "title"),
            (self.choices, 1),
            row((self._ports, 1), self.pair_button, button("Look again", self.list_links)),
            for_specialists(
                captioned("Link (for several, put a semicolon between them)", self.link)
            ),
            row(self.keep_log, None, self.connect_button),
            margin=16,
        )
        body.setMaximumSize(860, 520)
        self.setLayout(column((row(None, (body, 100), None), 100), None))
        self.list_links()

    def links(self) -> list[str]:
        return [link.strip() for link in self.link.text().split(";") if link.strip()]

    def list_links(self) -> None:
        ports = serial_ports()
        serial = [
            (
                f"{device},{baud}",
                f"{use} on {device}" + f" ({description})" * (description != "n/a"),
            )
            for device, description in ports
            for baud, use in _BAUD_RATES
        ]
        self._offered = [*_NETWORK, *serial]
        if (typed := self.link.text()) not in dict(self._offered):
            self._offered.append((typed, f"As last time: {typed}"))
        self.choices.show_rows([(words,) for _, words in self._offered])
        self.choices.selectRow([link for link, _ in self._offered].index(typed))
        self._ports.setText("" if ports else "No serial port was found. Plug the radio in.")

    def _take_choice(self) -> None:
        if (index := self.choices.selected_index()) is not None:
            self.link.setText(self._offered[index][0])
