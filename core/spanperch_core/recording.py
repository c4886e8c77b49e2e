"""A recording in memory: passes of channels, with the samples as the sensors gave them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spanperch_core.arrays import Flags, Integers
from spanperch_core.bridge import Bridge, Vehicle
from spanperch_core.errors import InputError, require_between

SAMPLE_RATE_HZ = 5000.0
EXCITATION = "excitation"  # a pass's attribute: "vehicle" or "ambient"
REAL_YEARS = range(1971, 3000)  # a clock that was never set starts in year 1, 1904 or 1970
type Attributes = Mapping[str, str | float | int | bool]


@dataclass(frozen=True, eq=False)
class Channel:
    """One sensor in one pass.

    `samples` is [n] along the measured direction, or [n, 3] in sensor axes with gravity. `gaps`
    holds half-open ranges of samples that are filler. The `_sd_` fields are standard deviations.
    """

    name: str
    samples: NDArray[Any]
    rate_hz: float
    start_s: float = 0.0
    scale_m_s2: float = 1.0
    position_m: float | None = None
    point: str | None = None
    axis: tuple[float, ...] | None = None
    gaps: Integers = field(default_factory=lambda: np.empty((0, 2), np.int64))
    position_sd_m: float | None = None
    clock_sd_s: float | None = None
    attributes: Attributes = field(default_factory=dict)

    def __post_init__(self) -> None:
        shape = self.samples.shape
        if self.samples.dtype.kind not in "iuf" or not shape or shape[1:] not in ((), (3,)):
            raise InputError(
                f"samples must be numbers shaped [n] or [n, 3], not {self.samples.dtype} {shape}"
            )
        require_between("rate_hz", self.rate_hz, 1e-3, 1e7)
        require_between("start_s", self.start_s, -1e11, 1e11)
        require_between("the size of scale_m_s2", abs(self.scale_m_s2), 1e-15, 1e9)
        if self.position_m is not None:
            require_between("position_m", self.position_m, -1e5, 1e5)
        if self.position_sd_m is not None:
            require_between("position_sd_m", self.position_sd_m, 0, 1e5)
        if self.clock_sd_s is not None:
            require_between("clock_sd_s", self.clock_sd_s, 0, np.inf)
        if self.axis is not None and not (
            len(self.axis) == 3 and 0.5 < np.linalg.norm(self.axis) < 2
        ):
            raise InputError(f"axis must be a unit vector of three numbers, not {self.axis}")
        if self.gaps.shape[1:] != (2,) or (np.diff(self.gaps) < 0).any() or (self.gaps < 0).any():
            raise InputError("gaps must be [k, 2] ranges of samples, each from low to high")

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz

    @property
    def end_s(self) -> float:
        return self.start_s + self.duration_s

    def is_filler(self, first: int = 0, stop: int | None = None) -> Flags:
        """Which of samples[first:stop] lie in a gap."""
        count = len(self.samples[first:stop])
        filler = np.zeros(count, np.bool_)
        ranges = np.clip(self.gaps - first, 0, count)
        for low, high in ranges[ranges[:, 1] > ranges[:, 0]]:
            filler[low:high] = True
        return filler


@dataclass(frozen=True, eq=False)
class Pass:
    """One crossing, or one stretch of recording, with one configuration on one clock."""

    name: str
    channels: tuple[Channel, ...]
    direction: int = 1
    attributes: Attributes = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.direction not in (1, -1):
            raise InputError(f"direction must be 1 or -1, not {self.direction}")

    @property
    def is_ambient(self) -> bool:
        """Traffic, wind or footsteps shook it, and not the test vehicle."""
        return self.attributes.get(EXCITATION) == "ambient"


@dataclass(frozen=True, eq=False)
class Recording:
    """One visit. `lacks` names the attributes missing from a partly described bridge or vehicle."""

    passes: tuple[Pass, ...]
    bridge: Bridge | None = None
    vehicle: Vehicle | None = None
    recorded_at: datetime | None = None
    simulated: bool = False
    attributes: Attributes = field(default_factory=dict)
    path: Path | None = None
    lacks: tuple[str, ...] = ()

    @cached_property
    def pass_digests(self) -> tuple[str, ...]:
        """Of each pass's samples: what makes it this recording, whatever its name or attributes."""
        digests = []
        for one_pass in self.passes:
            digest = hashlib.sha256(one_pass.name.encode())
            for channel in sorted(one_pass.channels, key=lambda channel: channel.name):
                digest.update(channel.name.encode())
                digest.update(np.ascontiguousarray(channel.samples))
            digests.append(digest.hexdigest()[:16])
        return tuple(digests)

    @property
    def is_ambient(self) -> bool:
        return bool(self.passes) and all(one.is_ambient for one in self.passes)

    @property
    def temperature_c(self) -> float | None:
        noted = self.attributes.get("temperature_c")
        return float(noted) if isinstance(noted, int | float) and -100 < noted < 100 else None

    @property
    def label(self) -> str:
        """What to call it in a message."""
        return str(self.path) if self.path else "the recording"


def pass_name(index: int) -> str:
    """The name of the pass at a zero-based index."""
    return f"{index + 1:03d}"
