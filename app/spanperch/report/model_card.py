"""A trained model's card, in the same words for the command and the window."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from spanperch.records.folder import BridgeFolder
from spanperch.records.trained import TrainedModel, model_paths
from spanperch.units import Units
from spanperch.wording import TextTable, counted, vehicle_summary
from spanperch_core.errors import InputError, cause_of
from spanperch_models.finetune.card import Card, Measure
from spanperch_models.finetune.subject import Subject

CAVEAT = (
    "The cases are simulated, and these figures are for the networks' first guess. The verdict, "
    "the intervals and the detection limit still come from the physics fit, which training "
    "does not change."
)


@dataclass(frozen=True)
class Listed:
    """One of a folder's models. `objection` is why it is not used, or cannot be read."""

    path: Path
    model: TrainedModel | None
    objection: str | None

    @classmethod
    def of(cls, path: Path, folder: BridgeFolder) -> Self:
        try:
            model = TrainedModel.open(path)
        except InputError as error:
            return cls(path, None, cause_of(error, path))
        return cls(path, model, model.objection_in(folder))

    @property
    def standing(self) -> str:
        if self.objection:
            return f"Not used: {self.objection}."
        return "It beats the bundled model. A visit uses the newest such model for its plan."


def listed_models(folder: BridgeFolder) -> list[Listed]:
    return [Listed.of(path, folder) for path in model_paths(folder)]


def subject_text(subject: Subject, units: Units) -> str:
    perches = {place for each in subject.configurations for place in each.values()}
    plan = f"{len(perches)} perches in {counted(len(subject.configurations), 'pass')}"
    if subject.record_s:
        return f"{plan} of {subject.record_s:g} s"
    return f"{plan}, with {vehicle_summary(subject.vehicle, units)}"


def about_model(model: TrainedModel, units: Units) -> list[str]:
    card, stored = model.card, model.stored
    lines = [f"Trained for {subject_text(card.subject, units)}."]
    if card.calibration:
        simulated = ", which is simulated" * stored.baseline_simulated
        lines.append(f"Calibrated to the baseline {stored.baseline}{simulated}.")
    return [*lines, *card.notes]


def accuracy_table(card: Card) -> TextTable:
    return TextTable(
        (f"On {card.cases} held-out cases", "Bundled", "Trained", "Difference"),
        [
            (
                each.name,
                "Cannot run" if each.bundled is None else _amount(each.bundled, each.unit),
                _amount(each.trained, each.unit),
                _difference(each),
            )
            for each in card.measures
        ],
    )


def calibration_table(card: Card) -> TextTable:
    return TextTable(
        ("Calibrated", "Median", "90% interval", "Unit"),
        [
            (each.name, f"{each.median:g}", "{:g} to {:g}".format(*each.interval_90), each.unit)
            for each in card.calibration
        ],
    )


def _amount(value: float, unit: str) -> str:
    return f"{value:.1f}%" if unit == "%" else f"{value:.2f} {unit}"


def _difference(measure: Measure) -> str:
    if measure.falls_short:
        return f"Short of the {measure.needed:g}% needed"
    if measure.bundled is None:
        return "–"
    word = "Better" if measure.is_better else "Worse" if measure.is_worse else "No clear change"
    return f"{word}: {measure.trained - measure.bundled:+.1f} ± {measure.standard_error:.1f}"
