"""Faults that show in one channel alone, on any kind of bridge, and how any fault is worded."""

import numpy as np

from spanperch_core.arrays import Flags, Floats
from spanperch_core.finding import PassFault
from spanperch_core.recording import Channel, Pass
from spanperch_core.structure import GRAVITY_M_S2
from spanperch_core.vertical import resting_level, up_direction

_MOST_MISSING = 0.25
_MOST_SLIP_DEG = 1.5
_SLIP_WINDOW_S = 0.4


def fault(pass_name: str, sensor: str | None, kind: str, words: str) -> PassFault:
    subject = f"sensor {sensor} " if sensor else ""
    return PassFault.caused_by(pass_name, sensor, kind, f"{subject}{words}.")


def channel_faults(one_pass: Pass) -> list[PassFault]:
    found = ((channel, disqualifying_fault(channel)) for channel in one_pass.channels)
    return [fault(one_pass.name, channel.name, *why) for channel, why in found if why]


def disqualifying_fault(channel: Channel) -> tuple[str, str] | None:
    """The kind of fault, and words that finish "Sensor 2 ...", if the channel cannot be used."""
    filler = channel.is_filler()
    if len(filler) < 32 or filler.mean() > _MOST_MISSING:
        return "gap", "lost too many samples"
    data = channel.samples.compress(~filler, axis=0) if filler.any() else channel.samples
    if data.dtype.kind == "f" and not np.isfinite(data).all():
        return "gap", "has samples that are not numbers"
    if not (data[1:] != data[:-1]).any():
        return "dead", "reads a constant value"
    if data.ndim == 2:
        gravity = np.linalg.norm(resting_level(channel)) / GRAVITY_M_S2
        if not 0.85 < gravity < 1.15:
            return "unit", f"reads gravity as {gravity:.3g} g, so its unit or scale is wrong"
        count = max(round(_SLIP_WINDOW_S * channel.rate_hz), 1)
        first, last = (up_direction(part.mean(axis=0)) for part in (data[:count], data[-count:]))
        if (slip_deg := np.degrees(np.arccos(np.clip(first @ last, -1, 1)))) > _MOST_SLIP_DEG:
            return (
                "loose perch",
                f"turned by {slip_deg:.1f}° during the pass, so its perch is loose",
            )
    return None


def clipped_samples(channel: Channel) -> Flags:
    """Samples on a rail: an extreme value that is commoner than the values just inside it."""
    filler = channel.is_filler()
    clipped = np.zeros(len(filler), np.bool_)
    for axis in np.atleast_2d(channel.samples.T):
        data = axis[~filler] if filler.any() else axis.copy()
        low, high = data.min().item(), data.max().item()
        for rail in (low, high):
            on_rail = data == rail
            limit = np.iinfo(data.dtype) if data.dtype.kind == "i" else None
            at_limit = limit is not None and rail in (limit.min, limit.max)
            is_often = np.count_nonzero(on_rail) >= 6
            if at_limit or (is_often and _piles_up(data - float(rail), high - low)):
                clipped[~filler] |= on_rail
    return clipped


def _piles_up(from_rail: Floats, extent: float) -> bool:
    distances = np.abs(from_rail[from_rail != 0])
    if not len(distances) or distances.min() > extent / 100:
        return False  # too coarsely quantised to tell
    return bool(len(from_rail) - len(distances) > (distances < extent / 100).sum())
