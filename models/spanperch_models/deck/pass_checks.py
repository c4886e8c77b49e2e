"""What is wrong with one pass on a deck, and whether a pass under traffic holds enough yet."""

import numpy as np

from spanperch_core.finding import PassFault
from spanperch_core.recording import Channel, Pass
from spanperch_models.modal.decays import Decay, decays_in
from spanperch_models.signals.channel_checks import channel_faults, clipped_samples, fault

_HEAVY_JOLT = 40.0  # in simulation, cars give up to 30 and trucks 50 or more
_RINGING_S = 2.0
_LEAST_RINGING_S = 1.0
_QUIETEST_SHARE, _LOUDEST_SHARE = 0.02, 12.0  # of the median channel's motion


def sensor_faults(one_pass: Pass) -> list[PassFault]:
    """The channels that the analysis leaves out."""
    faults = channel_faults(one_pass)
    faulty = {each.sensor for each in faults}
    return faults + [
        fault(one_pass.name, channel.name, "clipping", "reached the end of its range")
        for channel in one_pass.channels
        if channel.name not in faulty and clipped_samples(channel).any()
    ]


def pass_faults(one_pass: Pass) -> list[PassFault]:
    if faults := sensor_faults(one_pass):
        return faults
    decays = _decays(one_pass.channels)
    if not any(decay.duration_s >= _LEAST_RINGING_S for decay in decays):
        words = "no vehicle left the deck ringing. Record for longer, or use a test truck"
        if one_pass.excitation == "vehicle":
            words = "it holds no ring-down after the truck. Record until the deck is still"
        return [fault(one_pass.name, None, "no crossing", words)]
    strongest = max(decays, key=lambda decay: decay.jolt).values
    sizes = strongest.std(axis=1) / np.median(strongest.std(axis=1))
    words = "moved quite unlike the others, so check its grip and its unit"
    return [
        fault(one_pass.name, channel.name, "loose perch", words)
        for channel, size in zip(one_pass.channels, sizes, strict=True)
        if not _QUIETEST_SHARE < size < _LOUDEST_SHARE
    ]


def heavy_vehicles(so_far: Pass) -> int:
    """How many have crossed and then left the deck alone for long enough."""
    decays = _decays(so_far.channels)
    return sum(each.jolt > _HEAVY_JOLT and each.duration_s > _RINGING_S for each in decays)


def _decays(channels: tuple[Channel, ...]) -> list[Decay]:
    return decays_in("", channels, (), min(channel.rate_hz for channel in channels))
