"""Training a model for a bridge folder's bridge, vehicle and plan."""

import hashlib
import time
from collections.abc import Callable
from datetime import datetime
from importlib.metadata import version

from spanperch.kinds.overview import overview_of
from spanperch.kinds.planner import plan_for, planner_of
from spanperch.records.document import make_folder
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import corrected_recording
from spanperch.records.trained import StoredCard, TrainedModel, as_visit_of
from spanperch_core.errors import InputError, Phrase, require_between
from spanperch_models.finetune.progress import Progress
from spanperch_models.finetune.subject import Subject, outside_scope

_LEAST_CASES = 20  # with fewer, a standard error means little
_SETTLED_SHARE = 0.1  # of the work, before which its pace says little


def subject_of(folder: BridgeFolder) -> Subject:
    bridge = folder.bridge
    locates, why = overview_of(bridge).capability()
    if not locates:
        words = f"there is nothing to train. {why}"
        raise InputError(Phrase(f"{folder.path}: {words}", words))
    return planner_of(folder).training_subject(plan_for(folder))


def unlike_last_visit(folder: BridgeFolder) -> bool:
    """Whether a model trained now would not serve the latest visit."""
    try:
        last = corrected_recording(folder.visits()[-1])
    except IndexError, InputError:
        return False
    return bool(outside_scope(subject_of(folder), as_visit_of(folder.bridge, last)))


def train_model(
    folder: BridgeFolder,
    steps: int | None = None,
    cases: int | None = None,
    seed: int = 0,
    progress: Progress = lambda stage, share: None,
) -> TrainedModel:
    """Adds a model to the folder, whether or not it wins. If `progress` raises, it adds none."""
    if steps is not None:
        require_between("the number of steps", steps, 1, 50_000)
    if cases is not None:
        require_between("the number of held-out cases", cases, _LEAST_CASES, 10_000)
    subject = subject_of(folder)
    baseline = corrected_recording(folder.baseline) if folder.baseline else None
    make_folder(folder.models)
    from spanperch_models.finetune.run import fine_tune

    weights, card = fine_tune(subject, baseline, steps, cases, seed, progress)
    stored = StoredCard(
        trained_at=datetime.now().astimezone().replace(microsecond=0),
        software=version("spanperch"),
        weights_sha256=hashlib.sha256(weights).hexdigest(),
        baseline=folder.description.baseline,
        baseline_simulated=bool(baseline and baseline.simulated),
        card=card,
    )
    return TrainedModel.keep(folder, stored, weights)


def progress_words() -> Callable[[str, float], str]:
    """Puts a stage and its share into words, with the time left at the pace since this call."""
    began_s = time.monotonic()

    def words(stage: str, share: float) -> str:
        if share < _SETTLED_SHARE:
            return f"{stage}: {share:.0%}"
        left_min = (time.monotonic() - began_s) * (1 - share) / share / 60
        left = f"about {left_min:.0f} min" if left_min >= 1 else "under a minute"
        return f"{stage}: {share:.0%}, {left} left"

    return words
