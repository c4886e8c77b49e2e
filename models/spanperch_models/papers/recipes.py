"""The girder paper's table 1. Without torch, so that commands can list a study's runs at once."""

from dataclasses import dataclass
from typing import Literal

from spanperch_core.errors import InputError, require_between

Target = Literal["location", "severity"]
SPACINGS_M = (2.0, 1.0, 0.5, 0.3, 0.1)
SEEDS = (1, 10, 20)
LIMITS = {
    "channels": (4, 512),
    "stacks": (1, 8),
    "layers": (1, 12),
    "dropout": (0.0, 0.9),
    "learning_rate": (1e-8, 1.0),
    "weight_decay": (0.0, 1.0),
    "epochs": (1, 10_000),
    "kernel": (2, 9),
    "batch": (1, 64),
    "samples": (32, 5000),
}


@dataclass(frozen=True)
class Recipe:
    target: Target
    channels: int
    stacks: int
    layers: int
    dropout: float
    learning_rate: float
    weight_decay: float
    epochs: int
    kernel: int = 3
    batch: int = 8
    samples: int = 5000  # the second that the vehicle is on the span; fewer cut it short
    bfloat16: bool = False

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            require_between(name, getattr(self, name), low, high)
        if self.channels % 4:  # a gate's two halves are normed in eight groups
            raise InputError(f"channels must be a multiple of 4, not {self.channels}")

    def departures_from(self, other: Recipe) -> list[str]:
        theirs = vars(other)
        return [f"{name}={value}" for name, value in vars(self).items() if value != theirs[name]]


LOCATION = Recipe("location", 64, 3, 8, 0.075, learning_rate=1e-5, weight_decay=5e-4, epochs=150)
SEVERITY = Recipe("severity", 128, 3, 1, 0.0, learning_rate=1e-3, weight_decay=0.0, epochs=80)
TABLE_1: dict[str, Recipe] = {"location": LOCATION, "severity": SEVERITY}


@dataclass(frozen=True)
class Run:
    """One network, trained once."""

    recipe: Recipe
    spacing_m: float
    seed: int

    @property
    def name(self) -> str:
        return f"{self.recipe.target}-spacing-{self.spacing_m:g}-seed-{self.seed}"


@dataclass(frozen=True)
class RunResult:
    """Places are in metres and severities in percent. Losses are one an epoch."""

    run: Run
    training_losses: tuple[float, ...]
    validation_losses: tuple[float, ...]
    truths: tuple[float, ...]  # of the test cases
    estimates: tuple[float, ...]
    noisy_estimates: tuple[float, ...]  # of the same cases, through a real sensor's noise
    field_case: float  # the estimate for 15% at 5 m
    noisy_field_case: float
    seconds: float
