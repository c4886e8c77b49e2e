"""Train a model for this bridge, and read the cards of those already trained."""

import time

from spanperch.jobs.training import progress_words, subject_of, train_model, unlike_last_visit
from spanperch.records.trained import TrainedModel
from spanperch.report import model_card
from spanperch.views.background import BusyBar, Progress
from spanperch.views.pages.page import Page, Workspace
from spanperch.views.quantities import current_units
from spanperch.views.theme import Tone
from spanperch.views.widgets import Notice, Paragraphs, Table, button, card, choice, label, row
from spanperch_core.errors import InputError, in_window

_PAUSE_S = 0.2
_UNLIKE_LAST_VISIT = (
    "The latest visit had another plan, vehicle or description, so a model trained now will not "
    "serve it. “Repeat last visit” on the Plan page restores its plan and vehicle."
)


class TrainPage(Page):
    """Training goes on while other pages are shown, and waits while a visit is under way."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.listed: list[model_card.Listed] = []
        self._reading = BusyBar()
        self._title, self.intention, self.notice = label(role="title"), Paragraphs(), Notice()
        self.train_button = button("Train for this bridge", self.train, "primary")
        self.models = choice({})
        self.models.setAccessibleName("Model")
        self.models.setSizeAdjustPolicy(self.models.SizeAdjustPolicy.AdjustToContents)
        self.models.activated.connect(self._show_card)
        self.standing, self.about, self._caveat = Notice(), Paragraphs(), Paragraphs("small")
        self._caveat.setText(model_card.CAVEAT)
        self.accuracy, self.calibration = Table(()), Table(())
        self.accuracy.setFixedHeight(112)
        self.busy.stopped.connect(self.refresh)
        self.lay_out(
            row((self._title, 1), self.train_button),
            self.intention,
            self.notice,
            self.busy,
            self._reading,
            (
                card(
                    row((self.standing, 1), self.models),
                    self.about,
                    self.accuracy,
                    (self.calibration, 100),
                    None,
                    self._caveat,
                ),
                1,
            ),
        )

    @property
    def simulated(self) -> bool:
        return any(each.model and each.model.stored.baseline_simulated for each in self.listed)

    def refresh(self) -> None:
        if not (folder := self.workspace.folder):
            return
        self._title.setText(f"A model for {folder.bridge.identity}")
        try:
            plan = model_card.subject_text(subject_of(folder), current_units())
        except InputError as error:
            self.intention.clear()
            self.notice.say(in_window(error), "warning")
            self.train_button.setEnabled(False)
            self._reading.cancel()
            return self._show_models([])
        source = f"calibrated to {folder.baseline.name}" if folder.baseline else "as drawn"
        self.intention.setText(
            f"Training simulates damage on this bridge, {source}, and fits the networks to its "
            f"plan: {plan}. It takes a few minutes, and you can use the other pages meanwhile."
        )
        self.train_button.setEnabled(not self.busy.busy)
        if any(each.path.parent != folder.models for each in self.listed):
            self._show_models([])
        self._reading.start(
            "Reading the models",
            lambda _: (model_card.listed_models(folder), unlike_last_visit(folder)),
            self._read,
        )

    def train(self) -> None:
        if not (folder := self.workspace.folder):
            return

        words, latest = progress_words(), "Starting…"

        def work(progress: Progress) -> TrainedModel:
            def tell(stage: str, share: float) -> None:
                nonlocal latest
                while self.workspace.visit_under_way:  # the drones' samples come first
                    latest = "Training waits for the visit to end"
                    progress(share)
                    time.sleep(_PAUSE_S)
                latest = words(stage, share)
                progress(share)

            return train_model(folder.open(folder.path), progress=tell)

        self.busy.start(lambda: latest, work, self._trained)
        self.train_button.setEnabled(False)

    def _trained(self, model: TrainedModel) -> None:
        self.busy.say(f"Saved {model.path}", "good")
        self.refresh()

    def _read(self, found: tuple[list[model_card.Listed], bool]) -> None:
        listed, is_unlike = found
        self.notice.say(_UNLIKE_LAST_VISIT * is_unlike, "warning")
        self._show_models(listed)

    def _show_models(self, listed: list[model_card.Listed]) -> None:
        self.listed = listed
        self.models.clear()
        self.models.addItems([each.path.stem for each in listed])
        self.models.setVisible(bool(listed))
        self._show_card()
        self.changed.emit()

    def _show_card(self) -> None:
        shown = self.listed[self.models.currentIndex()] if self.listed else None
        model = shown.model if shown else None
        if shown:
            tone: Tone = "danger" if not model else "warning" if shown.objection else "good"
            self.standing.say(shown.standing, tone)
        else:
            self.standing.say("No model has been trained. The bundled one is used.")
        self.about.setText(
            " ".join(model_card.about_model(model, current_units())) if model else ""
        )
        self._caveat.setVisible(bool(model))
        self.accuracy.setVisible(bool(model))
        self.calibration.setVisible(bool(model and model.card.calibration))
        if model:
            self.accuracy.show_table(model_card.accuracy_table(model.card))
            self.calibration.show_table(model_card.calibration_table(model.card))
