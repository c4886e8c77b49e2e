"""A visit under way: it always says what to do next, and offers the button that does it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from spanperch.station.status import DroneStatus
from spanperch.station.visit import Visit
from spanperch.station.visit_state import VisitState
from spanperch.views.drawing.plan import plan_scene
from spanperch.views.live_board import LiveBoard
from spanperch.views.pages.drone_orders import PerchDialog, ask_release
from spanperch.views.quantities import QuantityField, current_units
from spanperch.views.theme import Tone
from spanperch.views.widgets import button, captioned, choice, column, confirm, panel, row
from spanperch.wording import abutment_names, with_local_lengths, with_plain_points
from spanperch_core.errors import InputError

Action = tuple[str, Callable[[], object]]
_TONES: dict[str, Tone] = {"ready": "good", "repeat": "warning", "done": "good", "failed": "danger"}
_MOST_WARNINGS = 3


class VisitBoard(QWidget):
    refused = Signal(str)
    wants_result = Signal()
    wants_release = Signal(str)  # of a drone that is in no visit

    def __init__(self) -> None:
        super().__init__()
        self.visit: Visit | None = None
        self._heard: list[str] = []
        self._actions: list[Action | None] = [None, None]
        self.next_button = button("", lambda: self._act(0), "primary", "Return")
        self.other_button = button("", lambda: self._act(1))
        self.next_button.setMinimumSize(190, 46)
        self.other_button.setMinimumHeight(46)
        self.detect = QCheckBox("Start when felt")
        self.detect.setChecked(True)
        self.detect.setToolTip("Start each pass when a vehicle is felt")
        self.direction = choice({})
        self.direction.setAccessibleName("The vehicle's direction")
        self.direction.setSizeAdjustPolicy(
            self.direction.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.leave_button, self.bench_button = button(""), button("Bench check…")
        self._crossing_tools = panel(row(self.detect, (self.direction, 1)))
        self.temperature = QuantityField("Temperature", "temperature")
        self.temperature.setPlaceholderText("Not noted")
        self._before = captioned("Deck temperature, for comparing visits", self.temperature)
        self.board = LiveBoard(
            row(self.other_button, self.next_button),
            column(self._before, self._crossing_tools, row(self.bench_button, self.leave_button)),
        )
        self.board.drones.added.connect(self._give_menu)
        self.setLayout(column(self.board))

    def offer(self, main: Action | None, other: Action | None = None) -> None:
        self._actions = [main, other]
        for control, action in zip(
            (self.next_button, self.other_button), self._actions, strict=True
        ):
            control.setVisible(action is not None)
            if action and control.text() != action[0]:
                keys = control.shortcut()  # a new text clears it
                control.setText(action[0])
                control.setShortcut(keys)

    def follow(self, visit: Visit | None) -> None:
        self.visit = visit
        self._crossing_tools.setVisible(bool(visit and visit.plan.crossed))
        self._before.setVisible(visit is None)
        if visit:  # or the next visit would be given this one's temperature
            self.temperature.clear()
        self.bench_button.setVisible(visit is None)
        self.direction.clear()
        ways = [
            f"Vehicle enters at {name}"
            for name in abutment_names(visit.plan.bridge if visit else None)
        ]
        if visit and visit.plan.speeds_m_s and visit.plan.lanes_m:
            ways = ["The truck keeps right", "The truck keeps left"]
        for words, sign in zip(ways, (1, -1), strict=True):
            self.direction.addItem(words, sign)

    def show_drones(self, drones: tuple[DroneStatus, ...]) -> None:
        self._heard = [drone.sensor for drone in drones if not drone.lost]
        self.board.drones.show_drones(drones)

    def show_state(self, visit: Visit, state: VisitState) -> None:
        visit.detect, visit.direction = self.detect.isChecked(), self.direction.currentData()
        count, units = len(visit.plan.layouts), current_units()
        remarks = [fault.message for fault in state.faults] + list(state.warnings[-_MOST_WARNINGS:])
        progress = f"Pass {state.configuration + 1} of {count}."
        if state.stage == "done":
            progress = f"Saved as {visit.path.name}."
        elif state.passes_kept and not state.faults and state.stage in ("move", "ready"):
            progress += " The last pass was checked and kept."
        self.board.instruct(
            with_plain_points(with_local_lengths(state.instruction, units)),
            with_local_lengths(" ".join([progress, *(f"⚠ {words}" for words in remarks)]), units),
            min((state.passes_kept + state.fraction * (state.stage != "checking")) / count, 1),
            _TONES.get(state.stage, "neutral"),
        )
        scene = plan_scene(
            visit.plan.bridge, visit.plan.layouts, state.configuration, state.assignment
        )
        if state.stage == "done":
            scene = replace(scene, measured=scene.points, holding=())
        bound_for = {step.sensor: step.to for step in state.steps if step.to}
        self.board.show_scene(
            replace(scene, sensors=state.perches, came_from={}, bound_for=bound_for)
        )
        self.offer(*self._choices(visit, state))

    def start_or_stop(self) -> None:
        if visit := self.visit:
            self._try(visit.stop_pass if visit.state().stage == "recording" else visit.start_pass)

    def _choices(self, visit: Visit, state: VisitState) -> tuple[Action | None, Action | None]:
        other = None
        if state.faults:
            other = ("Keep it anyway", partial(self._keep, visit))
        elif state.can_repeat:
            other = ("Repeat the last pass…", partial(self._repeat, visit))
        result = ("See the result", self.wants_result.emit)
        step, move = next(iter(state.steps), None), None
        if step and step.action == "release":
            move = (f"Release drone {step.sensor}…", partial(ask_release, self, visit, step.drone))
        elif step and step.action == "perch":
            move = (f"Perch drone {step.sensor}…", partial(self._ask_perch, visit, step.drone))
            if step.is_gripping:
                other = (
                    f"Release drone {step.sensor}…",
                    partial(ask_release, self, visit, step.drone),
                )
        elif step and step.action in ("connect", "check"):
            spares = [sensor for sensor in self._heard if sensor not in state.assignment.values()]
            if spares:
                move = (
                    f"Use drone {spares[0]} instead",
                    partial(visit.swap, step.drone, spares[0]),
                )
        if state.stage == "done":
            return (move, result) if step else (result, None)
        if state.stage in ("ready", "repeat"):
            return (
                "Start by hand" if visit.plan.crossed else "Start the pass",
                visit.start_pass,
            ), other
        if state.stage == "recording":
            return None, ("Stop the pass", visit.stop_pass)
        return (move, other) if state.stage == "move" else (None, None)

    def _keep(self, visit: Visit) -> None:
        detail = "A faulty pass can make the visit inconclusive, and repeating it now is cheap."
        if confirm(self, "Keep this pass in spite of its faults?", detail, "Keep it"):
            visit.keep_pass()

    def _repeat(self, visit: Visit) -> None:
        detail = "Do this if other traffic was on the bridge. The pass stays in the file, unused."
        if confirm(self, "Set the last pass aside, and repeat it?", detail, "Repeat it"):
            visit.repeat_pass()

    def _ask_perch(self, visit: Visit, drone: int) -> None:
        planned = visit.plan.layouts[visit.state().configuration].get(drone)
        if planned is None:
            raise InputError("this drone has no perch in this pass")
        self.perch_dialog = PerchDialog(self, visit, drone, planned)
        self.perch_dialog.accepted.connect(self._catch_up)
        self.perch_dialog.open()

    def _give_menu(self, sensor: str) -> None:
        card = self.board.drones.cards[sensor]
        menu = QMenu(card)
        menu.aboutToShow.connect(partial(self.fill_menu, menu, sensor))
        card.actions_button.setMenu(menu)

    def fill_menu(self, menu: QMenu, sensor: str) -> None:
        menu.clear()
        if not (visit := self.visit):
            menu.addAction("Release, to land…", lambda: self.wants_release.emit(sensor))
            return
        assignment = visit.state().assignment
        actions: list[Action]
        if (drone := next((d for d, name in assignment.items() if name == sensor), None)) is None:
            actions = [
                (f"Swap in for drone {name}", partial(visit.swap, part, sensor))
                for part, name in assignment.items()
            ]
            actions.append(("Release, to land…", partial(self.wants_release.emit, sensor)))
        else:
            actions = [
                ("Release, to perch again or to land…", partial(ask_release, self, visit, drone)),
                ("Confirm its perch…", partial(self._ask_perch, visit, drone)),
                *(
                    (f"Swap it for drone {spare}", partial(visit.swap, drone, spare))
                    for spare in self._heard
                    if spare not in assignment.values()
                ),
            ]
        for words, action in actions:
            menu.addAction(words, partial(self._try, action))

    def _act(self, index: int) -> None:
        """A press does what the button said, or nothing if the visit has just moved on."""
        offered = self._actions[index]
        self._catch_up()
        if offered and (action := self._actions[index]) and action[0] == offered[0]:
            self._try(action[1])

    def _catch_up(self) -> None:
        if self.visit:
            self.show_state(self.visit, self.visit.state())

    def _try(self, action: Callable[[], object]) -> None:
        self.refused.emit("")
        try:
            action()
        except InputError as error:
            self.refused.emit(str(error))
        self._catch_up()
