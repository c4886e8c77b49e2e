"""Describe the bridge and the vehicle, beside a drawing that follows the typing."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QHideEvent

from spanperch.kinds.overview import doubts, overview_of
from spanperch.records.folder import BridgeFolder, file_stem
from spanperch.records.preferences import Draft, prefer, preferences, remember, work_folder
from spanperch.records.register import Register
from spanperch.records.visits import correct_descriptions, misdescribed_visits
from spanperch.views.drawing.scene import Scene
from spanperch.views.figure_view import FigureView
from spanperch.views.file_dialogs import ask_for_folder
from spanperch.views.kinds.drawing import drawing_of
from spanperch.views.pages.bridge_form import BridgeForm
from spanperch.views.pages.form_draft import draft_of, restore
from spanperch.views.pages.page import Page, Workspace
from spanperch.views.quantities import current_units, units_choice
from spanperch.views.widgets import Notice, button, card, column, confirm, label, row, scrolling
from spanperch.wording import counted
from spanperch_core.errors import InputError, in_window
from spanperch_core.example_decks import DECKS
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.points import EXAMPLE_POINTS
from spanperch_core.sections import DUMP_TRUCK
from spanperch_core.vehicle import Vehicle

if TYPE_CHECKING:
    from spanperch.importers.inventory import Listed

_UNNAMED: dict[str, Any] = {"identity": "", "first_abutment": "", "second_abutment": ""}


class BridgePage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._parent_folder = work_folder()
        self._filled: object = "nothing"
        self._key, self._is_edited, self._advice = "", False, Notice()
        self.form = BridgeForm()
        self.drawing = FigureView("The bridge as described", 170)
        self.details = FigureView("The section and the deck from above", 100)
        self.capability, self.doubts = Notice(), Notice()
        self._title, self._frequency = label(role="title"), label(role="muted", wrap=True)
        self._where = label(role="small", wrap=True)
        self._move_button = button("Change folder…", self._choose_folder)
        self.save_button = button("Save, and plan the visit", self.save, "primary", "Ctrl+S")
        self.deck_button = button("Describe it as a deck", self._describe_better)
        self.form.edited.connect(self._note_edit)
        self.discard_button = button("Undo my changes", self._discard)
        right = column(
            (card((self.drawing, 3), (self.details, 2), self._frequency), 1),
            self.capability,
            row(self.deck_button, None),
            self.doubts,
            self.busy,
            row((self._where, 1), self._move_button, self.save_button),
            spacing=10,
        )
        self.lay_out(
            row((self._title, 1), self.discard_button, label("Units", "muted"), units_choice()),
            self._advice,
            (row((scrolling(column(self.form)), 1), (right, 1), spacing=12), 1),
        )

    def refresh(self) -> None:
        folder = self.workspace.folder
        described = folder and (folder.path, folder.bridge, folder.vehicle, folder.register)
        if described != self._filled:
            self.finish()
            self._filled, self._key = described, str(folder.path) if folder else ""
            self.form.fill(*(described[1:3] if described else (PAPER_GIRDER, Vehicle())))
            self.form.fill_register(folder.register if folder else Register())
            self._advice.say()
            if (draft := preferences().drafts.get(self._key)) and restore(self.form, draft):
                self.form.rearrange()
                self._advice.say("This is what you typed last time, and did not save.")
            self._is_edited = bool(self._advice.text())
            self.form.texts["identity"].setFocus()
        self._title.setText("Bridge and vehicle" if folder else "Describe the new bridge")
        self._move_button.setVisible(folder is None)
        self._review()

    def start_from(self, listed: Listed) -> None:
        self.form.fill(DECKS[listed.family] if listed.family else EXAMPLE_POINTS, DUMP_TRUCK)
        self.form.texts["identity"].setText(listed.name)
        self.form.fill_register(listed.register)
        self.form.structure.ask_for(listed.known, listed.unknown)
        for example in (self.drawing, self.details):
            example.show_figure(None)
        self._frequency.clear()
        self._advice.say(" ".join(["Fill in the blanks, and check the rest.", *listed.cautions]))

    def finish(self) -> None:
        if self._is_edited:
            self._keep_draft(draft_of(self.form))

    def hideEvent(self, event: QHideEvent) -> None:
        self.finish()

    def _keep_draft(self, draft: Draft | None) -> None:
        others = {key: each for key, each in preferences().drafts.items() if key != self._key}
        prefer(drafts=others | ({self._key: draft} if draft else {}))
        self._is_edited = bool(draft)

    def _discard(self) -> None:
        self._keep_draft(None)
        self._filled = "nothing"
        self.refresh()

    def _note_edit(self) -> None:
        self._is_edited = True
        self._review()

    def save(self) -> None:
        try:
            (bridge, vehicle), register = self.form.read(), self.form.read_register()
            if not bridge.identity:
                self.form.texts["identity"].setFocus()
                raise InputError("give the bridge a name or number")
            if self.workspace.visit_under_way:
                raise InputError("a visit is under way; finish it before changing the description")
            questions = "\n".join(doubts(bridge, vehicle, current_units()).values())
            if not self.workspace.folder and replace(bridge, **_UNNAMED) in (
                self.form.structure.example,
                *DECKS.values(),
            ):
                questions = "These are still the example's dimensions. Do the drawings agree?"
            if questions and not confirm(self, "Save these values?", questions, "They are right"):
                return
            if self.workspace.folder:
                self.workspace.folder = self.workspace.folder.described_as(bridge, vehicle)
                self._offer_correction(self.workspace.folder)
            else:
                path = self._parent_folder / file_stem(bridge.identity)
                self.workspace.folder = BridgeFolder.create(path, bridge, vehicle)
            self.workspace.folder = self.workspace.folder.registered_as(register)
        except InputError as error:
            return self.busy.say(in_window(error), "danger")
        self._keep_draft(None)
        self._filled = "nothing"
        self.workspace.listed = self.workspace.folder.path
        remember(self.workspace.folder.path)
        self.go.emit("Plan")

    def _offer_correction(self, folder: BridgeFolder) -> None:
        if not (count := len(misdescribed_visits(folder))):
            return
        detail = (
            f"{counted(count, 'visit').capitalize()} had another description. If that was wrong, "
            "analyse with this one from now on; recordings and signed findings do not change. If "
            "the bridge itself has changed, cancel, and make its next visit the baseline."
        )
        if confirm(self, "Correct the earlier visits too?", detail, "Correct them"):
            correct_descriptions(folder)

    def _describe_better(self) -> None:
        bridge, vehicle = self.form.read()
        if draft := overview_of(bridge).better_described():
            self.form.fill(draft, vehicle)
            self.busy.say("The spans, spacing and slab are guesses: check the drawings.", "warning")

    def _choose_folder(self) -> None:
        if chosen := ask_for_folder(self, "Keep this bridge's folder in", self._parent_folder):
            self._parent_folder = chosen
            self._review()

    def _review(self) -> None:
        self.busy.say()
        self.discard_button.setVisible(self._is_edited)
        name = file_stem(self.form.texts["identity"].text())
        path = self.workspace.folder.path if self.workspace.folder else self._parent_folder / name
        self._where.setText(f"Kept in {path}")
        try:
            bridge, vehicle = self.form.read()
        except InputError as error:
            self.save_button.setEnabled(False)
            self.capability.say()
            self.deck_button.hide()
            return self.doubts.say(in_window(error), "danger")
        self.save_button.setEnabled(True)
        questions = doubts(bridge, vehicle, current_units())
        self.form.mark(dict.fromkeys(questions, "warning"))
        self.doubts.say("\n".join(questions.values()), "warning")
        locates, words = overview_of(bridge).capability()
        self.capability.say(words, "good" if locates else "warning")
        self.deck_button.setVisible(overview_of(bridge).better_described() is not None)
        drawing = drawing_of(bridge)
        self.details.show_figure(details := drawing.details())
        self.details.setVisible(details is not None)
        centred_m = (bridge.length_m + max(vehicle.axle_offsets_m)) / 2
        self.drawing.show_scene(Scene(bridge, vehicle=vehicle, vehicle_m=centred_m))
        self._frequency.setText(drawing.caption(vehicle))
