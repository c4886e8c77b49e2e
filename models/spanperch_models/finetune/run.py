"""Calibrate, fine-tune and measure, for either kind of bridge."""

from threadpoolctl import threadpool_limits
from torch import nn

from spanperch_core.recording import Recording
from spanperch_models.analysis import require_modest
from spanperch_models.finetune import frame, girder
from spanperch_models.finetune.card import Card, FrameSubject, GirderSubject
from spanperch_models.finetune.progress import Progress
from spanperch_models.finetune.weights import weights_of


def fine_tune(
    subject: GirderSubject | FrameSubject,
    baseline: Recording | None,
    steps: int | None,
    cases: int | None,
    seed: int,
    progress: Progress,
) -> tuple[bytes, Card]:
    """The weights and their card. On one CPU, one seed gives one result."""
    if baseline:
        require_modest(baseline)
    network: nn.Module
    with threadpool_limits(1, "blas"):
        if isinstance(subject, FrameSubject):
            network, card = frame.fine_tune(subject, baseline, steps, cases, seed, progress)
        else:
            network, card = girder.fine_tune(subject, baseline, steps, cases, seed, progress)
    return weights_of(network), card
