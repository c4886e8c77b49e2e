"""Whether a recording is of the bridge, vehicle and plan that a model was measured on."""

import math

import numpy as np

from spanperch_core.recording import Recording
from spanperch_models.baseline import bridge_difference
from spanperch_models.finetune.card import FrameSubject, GirderSubject

_VEHICLE_TOLERANCE = 0.2  # of each mass and the speed, which training varies by about as much
_PERCH_TOLERANCE = 0.02  # of the span
_SHORTEST_SHARE = 0.8  # of the planned length of a record


def outside_scope(subject: GirderSubject | FrameSubject, recording: Recording) -> str | None:
    """Why the model's card does not speak for this recording, if it does not."""
    if recording.bridge is None:
        return "the recording does not describe its bridge"
    if difference := bridge_difference(recording.bridge, subject.bridge):
        return difference
    if isinstance(subject, FrameSubject):
        return _other_frame_plan(subject, recording)
    return _other_vehicle(subject, recording) or _other_girder_plan(subject, recording)


def _other_vehicle(subject: GirderSubject, recording: Recording) -> str | None:
    ours, theirs = (
        [*each.axle_masses_kg, *each.axle_offsets_m, each.speed_m_s] if each else []
        for each in (recording.vehicle, subject.vehicle)
    )
    alike = len(ours) == len(theirs) and all(
        math.isclose(a, b, rel_tol=_VEHICLE_TOLERANCE) for a, b in zip(ours, theirs, strict=True)
    )
    return None if alike else "it was trained for another vehicle or speed"


def _other_girder_plan(subject: GirderSubject, recording: Recording) -> str | None:
    planned_m = np.unique([x for each in subject.configurations for x in each.values()])
    places = (channel.position_m for one in recording.passes for channel in one.channels)
    perched_m = np.unique([x for x in places if x is not None])
    near = np.abs(planned_m[:, None] - perched_m) <= _PERCH_TOLERANCE * subject.bridge.span_m
    if near.any(axis=0).all() and near.any(axis=1).all():
        return None
    return (
        f"it was trained for another plan, with {len(planned_m)} perches from "
        f"{planned_m[0]:g} m to {planned_m[-1]:g} m"
    )


def _other_frame_plan(subject: FrameSubject, recording: Recording) -> str | None:
    shortest_s = _SHORTEST_SHARE * subject.record_s
    recorded = {
        frozenset(channel.point for channel in one.channels if channel.duration_s >= shortest_s)
        for one in recording.passes
    }
    if recorded == {frozenset(each.values()) for each in subject.configurations}:
        return None
    return (
        f"it was trained for another plan, with {len(subject.configurations[0])} drones "
        f"and records of {subject.record_s:g} s"
    )
