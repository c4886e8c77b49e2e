"""The bridge, vehicle and plan that a model is trained for, and which recordings are of them."""

import math
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from spanperch_core.errors import InputError, require_between
from spanperch_core.frame import Frame
from spanperch_core.girder import Girder
from spanperch_core.piers import MAX_PIERS
from spanperch_core.recording import Recording
from spanperch_core.vehicle import Vehicle
from spanperch_models.baseline import bridge_difference

_VEHICLE_TOLERANCE = 0.2  # of each mass and the speed, which training varies by about as much
_PERCH_TOLERANCE = 0.02  # of the span
_SHORTEST_SHARE = 0.8  # of the planned length of a record


@dataclass(frozen=True)
class GirderSubject:
    bridge: Girder
    vehicle: Vehicle
    configurations: tuple[dict[int, float], ...]

    record_s: ClassVar[None] = None

    def __post_init__(self) -> None:
        _require_perches(self.configurations)

    def difference(self, recording: Recording) -> str | None:
        ours, theirs = (
            [*each.axle_masses_kg, *each.axle_offsets_m, each.speed_m_s] if each else []
            for each in (recording.vehicle, self.vehicle)
        )
        if len(ours) != len(theirs) or not all(
            math.isclose(a, b, rel_tol=_VEHICLE_TOLERANCE)
            for a, b in zip(ours, theirs, strict=True)
        ):
            return "it was trained for another vehicle or speed"
        planned_m = np.unique([x for each in self.configurations for x in each.values()])
        places = (channel.position_m for one in recording.passes for channel in one.channels)
        perched_m = np.unique([x for x in places if x is not None])
        near = np.abs(planned_m[:, None] - perched_m) <= _PERCH_TOLERANCE * self.bridge.span_m
        if near.any(axis=0).all() and near.any(axis=1).all():
            return None
        return (
            f"it was trained for another plan, with {len(planned_m)} perches from "
            f"{planned_m[0]:g} m to {planned_m[-1]:g} m"
        )


@dataclass(frozen=True)
class FrameSubject:
    bridge: Frame
    configurations: tuple[dict[int, str], ...]
    record_s: float

    vehicle: ClassVar[None] = None

    def __post_init__(self) -> None:
        _require_perches(self.configurations)
        require_between("the number of piers", len(self.bridge.pier_heights_m), 1, MAX_PIERS)

    def difference(self, recording: Recording) -> str | None:
        shortest_s = _SHORTEST_SHARE * self.record_s
        recorded = {
            frozenset(channel.point for channel in one.channels if channel.duration_s >= shortest_s)
            for one in recording.passes
        }
        if recorded == {frozenset(each.values()) for each in self.configurations}:
            return None
        return (
            f"it was trained for another plan, with {len(self.configurations[0])} drones "
            f"and records of {self.record_s:g} s"
        )


type Subject = GirderSubject | FrameSubject


def outside_scope(subject: Subject, recording: Recording) -> str | None:
    """Why the model's card does not speak for this recording, if it does not."""
    if recording.bridge is None:
        return "the recording does not describe its bridge"
    return bridge_difference(recording.bridge, subject.bridge) or subject.difference(recording)


def _require_perches(configurations: Sequence[Sized]) -> None:
    if not (configurations and all(configurations)):
        raise InputError("a plan needs passes, and each pass needs perches")
