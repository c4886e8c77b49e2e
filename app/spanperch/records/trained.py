"""The models trained for a bridge, in its folder, and which of them an analysis may use."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from spanperch.records.document import Document, make_folder, read_bytes
from spanperch.records.folder import BridgeFolder, FileName
from spanperch_core.bridge import Bridge
from spanperch_core.errors import InputError, cause_of
from spanperch_core.files import creating, fresh_path
from spanperch_core.finding import Finding
from spanperch_core.recording import Recording
from spanperch_models.baseline import bridge_difference
from spanperch_models.finetune.card import Card
from spanperch_models.finetune.subject import outside_scope
from spanperch_models.method import Progress
from spanperch_models.modal.compare import ModalRecord

# A model's card, the bundled networks, or None for whichever the recording's folder offers.
type ModelChoice = Path | Literal["bundled"] | None
_WEIGHTS_SUFFIX = ".safetensors"


class StoredCard(Document):
    """`baseline` is the folder's at the time, whether or not it could be calibrated to."""

    FORMAT = "spanperch-model"

    trained_at: datetime
    software: str
    weights_sha256: str
    baseline: FileName | None = None
    baseline_simulated: bool = False
    card: Card


@dataclass(frozen=True)
class TrainedModel:
    """`path` is its card's. The weights lie beside it, and were whole when it was opened."""

    path: Path
    stored: StoredCard
    weights: bytes = field(repr=False)

    @classmethod
    def open(cls, path: Path) -> Self:
        path = path.with_suffix(".json") if path.suffix == _WEIGHTS_SUFFIX else path
        stored, beside = StoredCard.load(path), path.with_suffix(_WEIGHTS_SUFFIX)
        weights = read_bytes(beside)
        if hashlib.sha256(weights).hexdigest() != stored.weights_sha256:
            raise InputError(
                f"{beside}: is damaged, or is not the file that its card describes; "
                "restore a copy, or train again"
            )
        return cls(path, stored, weights)

    @classmethod
    def keep(cls, folder: BridgeFolder, stored: StoredCard, weights: bytes) -> Self:
        """Under a new name, and its card last: without one, weights are not a model."""
        stem = f"{stored.trained_at:%Y-%m-%d-%H%M%S}"
        path = fresh_path(make_folder(folder.models), stem, ".json")
        with creating(path.with_suffix(_WEIGHTS_SUFFIX)) as scratch:
            scratch.write_bytes(weights)
        stored.save(path)
        return cls.open(path)

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def card(self) -> Card:
        return self.stored.card

    def objection_in(self, folder: BridgeFolder | None) -> str | None:
        """Why it serves no visit of this folder, if it does not."""
        bridge = self.card.subject.bridge
        if folder and (difference := bridge_difference(folder.bridge, bridge)):
            return difference
        if folder and folder.bridge != bridge:
            return "the bridge's description has been edited since it was trained"
        if folder and self.card.calibration and self.stored.baseline != folder.description.baseline:
            return f"it was calibrated to {self.stored.baseline}, which is no longer the baseline"
        if not self.card.beats_bundled:
            return "it did not beat the bundled model on its held-out cases"
        try:
            _ = self.network
        except InputError as error:
            return str(error)
        return None

    def require_fit(self, recording: Recording, folder: BridgeFolder | None) -> Self:
        recording = as_visit_of(folder.bridge, recording) if folder else recording
        cause = self.objection_in(folder) or outside_scope(self.card.subject, recording)
        if self.card.calibration and self.stored.baseline_simulated and not recording.simulated:
            cause = cause or "it was calibrated to a simulated baseline"
        if cause:
            raise InputError(f"{self.path}: {cause}")
        return self

    @cached_property
    def network(self) -> tuple[object, str]:
        """With its version, as the analysis takes it."""
        from spanperch_models.finetune.run import network_from

        return network_from(self.weights, self.card), self.stored.weights_sha256[:12]


def as_visit_of(bridge: Bridge, recording: Recording) -> Recording:
    """One folder is one bridge, even if it was renamed after the visit."""
    if recording.bridge is None or recording.bridge.identity in ("", bridge.identity):
        return recording
    return replace(recording, bridge=replace(recording.bridge, identity=bridge.identity))


def model_paths(folder: BridgeFolder) -> list[Path]:
    """The cards, newest first."""
    return sorted(folder.models.glob("[!.]*.json"), key=lambda path: path.stem, reverse=True)


def model_for(recording: Recording, choice: ModelChoice = None) -> tuple[TrainedModel | None, str]:
    """The model to use, and why a newer one was passed over.

    One that was asked for must be fit. Of a folder's, the newest that is fit is used.
    """
    if choice == "bundled":
        return None, ""
    try:
        folder = BridgeFolder.around(recording.path) if recording.path else None
    except InputError:
        folder = None  # a recording describes its own bridge, so it can be analysed regardless
    if choice:
        try:
            return TrainedModel.open(choice).require_fit(recording, folder), ""
        except InputError as error:
            cause = cause_of(error, choice)
            raise InputError(f"{choice}: cannot be used for {recording.label}: {cause}") from error
    note = ""
    for path in model_paths(folder) if folder else ():
        try:
            return TrainedModel.open(path).require_fit(recording, folder), note
        except InputError as error:
            note = note or f"The trained model {path.stem} was not used: {cause_of(error, path)}."
    return None, note


def analyze(
    recording: Recording,
    baseline: Recording | None = None,
    model: ModelChoice = None,
    progress: Progress = lambda share: None,
    since: Sequence[ModalRecord] = (),
) -> Finding:
    """The finding, with the bridge's own model where it has one that is fit for this recording."""
    from spanperch_models import analysis

    trained, note = model_for(recording, model)
    network = trained.network if trained else None
    finding = analysis.analyze(recording, baseline, network, progress, since)
    name = trained.name if trained else None
    return replace(finding, trained_model=name, model_note=note or None)
