"""What a worker does for a study or a search. torch loads there, and not in the caller."""

import math
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from spanperch_models.papers.recipes import Run, RunResult
from spanperch_models.papers.scores import score

# What `spanperch tune` draws from. Table 1's values are among them.
_CHOICES: dict[str, tuple[float, ...]] = {
    "channels": (16, 32, 64, 128),
    "kernel": (2, 3, 5),
    "stacks": (1, 2, 3),
    "layers": (1, 2, 4, 6, 8),
    "dropout": (0.0, 0.075, 0.15),
    "weight_decay": (0.0, 5e-4, 1e-2),
}
# At the severity network's rates, the location network's sigmoid saturates.
CHOICES = {
    "location": _CHOICES | {"learning_rate": (1e-5, 2e-5, 5e-5, 1e-4, 2e-4)},
    "severity": _CHOICES | {"learning_rate": (1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3)},
}


@dataclass(frozen=True)
class Unfinished:
    epochs: int
    seconds: float


def advance(run: Run, checkpoint: Path, for_s: float) -> RunResult | Unfinished:
    import torch

    from spanperch_models.papers.training import carry_out

    torch.set_num_threads(1)  # the order of a sum, and so a result, depends on the threads
    state = carry_out(run, checkpoint, for_s)
    if isinstance(state, RunResult):
        return state
    return Unfinished(len(state), sum(epoch.seconds for epoch in state))


def advance_elsewhere(
    run: Run, saved: bytes | None, for_s: float
) -> tuple[RunResult | Unfinished, bytes | None]:
    """For a worker that cannot see our disk: the checkpoint travels there and back."""
    with tempfile.TemporaryDirectory() as scratch:
        checkpoint = Path(scratch, "checkpoint")
        if saved is not None:
            checkpoint.write_bytes(saved)
        state = advance(run, checkpoint, for_s)
        return state, checkpoint.read_bytes() if isinstance(state, Unfinished) else None


def trial(run: Run, settings: dict[str, Any]) -> dict[str, float]:
    """`loss` is the least validation loss, or infinity if it diverged at once. One that ran to the
    end also has its test scores, which must play no part in choosing among trials."""
    import torch

    from spanperch_models.papers.training import try_out

    torch.set_num_threads(1)
    state = try_out(replace(run, recipe=replace(run.recipe, **settings)))
    if isinstance(state, RunResult):
        losses = list(state.validation_losses)
        scores = asdict(score(state.truths, state.estimates, state.field_case))
    else:
        losses, scores = [epoch.validation_loss or 0.0 for epoch in state], {}
    return {"loss": min(filter(math.isfinite, losses), default=math.inf), **scores}
