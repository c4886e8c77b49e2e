"""Carry out a study's missing cells in stints, each of which ends in a checkpoint on our disk."""

import threading
from collections.abc import Callable, Sequence

from spanperch.jobs.workers import WorkerLostError, Workers
from spanperch.study.folder import StudyFolder
from spanperch_core.errors import InputError
from spanperch_core.files import replacing
from spanperch_models.papers.bundled import examine_bundled
from spanperch_models.papers.jobs import Unfinished, advance, advance_elsewhere
from spanperch_models.papers.recipes import Run, RunResult


class Progress:
    """Each target's pace comes from its own epochs: a location epoch takes far longer."""

    def __init__(self, runs: Sequence[Run], earlier: Sequence[RunResult], slots: int) -> None:
        self._slots = slots
        self._epochs_left = {run: run.recipe.epochs for run in runs}
        self._epoch_s = {o.run.recipe: o.seconds / o.run.recipe.epochs for o in earlier}

    def note(self, run: Run, state: RunResult | Unfinished) -> str:
        epochs = run.recipe.epochs if isinstance(state, RunResult) else state.epochs
        self._epochs_left[run] = run.recipe.epochs - epochs
        self._epoch_s[run.recipe] = state.seconds / epochs
        return f"{run.name}: epoch {epochs} of {run.recipe.epochs}; {self}"

    def __str__(self) -> str:
        left = {run: epochs for run, epochs in self._epochs_left.items() if epochs}
        text = f"{len(self._epochs_left) - len(left)} of {len(self._epochs_left)} runs done"
        known_s = [
            n * self._epoch_s[r.recipe] for r, n in left.items() if r.recipe in self._epoch_s
        ]
        if not known_s:
            return text
        hours, minutes = divmod(round(max(sum(known_s) / self._slots, *known_s) / 60), 60)
        hedge = "about" if len(known_s) == len(left) else "at least"
        return f"{text}, {hedge} {f'{hours} h ' if hours else ''}{minutes} min left"


def fill(
    folder: StudyFolder,
    runs: Sequence[Run],
    bundled_spacings_m: Sequence[float],
    workers: Workers,
    stint_s: float,
    say: Callable[[str], None],
) -> list[str]:
    """Gives what went wrong with any cell. The others go on."""
    progress, speaking = Progress(runs, folder.outcomes, workers.slots), threading.Lock()
    if runs:
        say(f"{progress}; a line follows with each checkpoint")

    def errand(cell: Run | float) -> str | None:
        name = cell.name if isinstance(cell, Run) else f"bundled-spacing-{cell:g}"
        try:
            if not isinstance(cell, Run):
                folder.keep(workers.call(examine_bundled, cell))
                with speaking:
                    say(f"{name}: done")
                return None
            while True:
                state = _stint(folder, cell, workers, stint_s)
                if isinstance(state, RunResult):
                    folder.keep(state)
                with speaking:
                    say(progress.note(cell, state))
                if isinstance(state, RunResult):
                    return None
        except (InputError, WorkerLostError) as error:
            return f"{name}: {error}"

    cells: list[Run | float] = [*bundled_spacings_m, *runs]
    return [problem for problem in workers.in_order(errand, cells) if problem]


def _stint(folder: StudyFolder, run: Run, workers: Workers, for_s: float) -> RunResult | Unfinished:
    checkpoint = folder.checkpoint(run)
    if workers.share_our_disk:
        return workers.call(advance, run, checkpoint, for_s)
    saved = checkpoint.read_bytes() if checkpoint.exists() else None
    state, saved = workers.call(advance_elsewhere, run, saved, for_s)
    if saved is not None:
        with replacing(checkpoint) as scratch:
            scratch.write_bytes(saved)
    return state
