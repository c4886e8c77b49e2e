"""Write a recording (docs/recording-format.md)."""

import shutil
from dataclasses import asdict
from pathlib import Path

import h5py

from spanperch_core.deck import Deck
from spanperch_core.errors import InputError
from spanperch_core.files import creating
from spanperch_core.points import Points
from spanperch_core.recording import Channel, Recording

FORMAT = "spanperch-recording"
VERSION = 2
# Attributes of a channel's dataset that are fields of `Channel`, other than `gaps`.
CHANNEL_FIELDS = (
    "rate_hz",
    "start_s",
    "scale_m_s2",
    "position_m",
    "offset_m",
    "point",
    "axis",
    "position_sd_m",
    "clock_sd_s",
)
_BLOCK_SAMPLES = 1 << 20
_OVERHEAD_BYTES = 16_384


def write_recording(recording: Recording, path: Path, force: bool = False) -> None:
    with creating(path, force) as scratch:
        write_hdf5(recording, scratch)


def _require_room(recording: Recording, path: Path, extra_bytes: int) -> None:
    """The HDF5 library can crash the process when a write fails, so raise OSError beforehand."""
    channels = [channel for one in recording.passes for channel in one.channels]
    size_bytes = sum(c.samples.nbytes + c.gaps.nbytes + _OVERHEAD_BYTES for c in channels)
    size_bytes += 4 * _OVERHEAD_BYTES + extra_bytes
    if shutil.disk_usage(path.parent).free < size_bytes:
        raise OSError("the disk is full")
    with path.open("xb") as trial:
        trial.truncate(size_bytes)  # a file system may limit the size of one file
    path.unlink()


def write_hdf5(recording: Recording, path: Path, extra_bytes: int = 0) -> None:
    """Write straight to a new file, with room for `extra_bytes`. Callers arrange the rename."""
    _require_room(recording, path, extra_bytes)
    # The 1.8 layout lets `gaps` outgrow 64 kB, and every HDF5 reader since 2008 opens it.
    with h5py.File(path, "x", libver=("v108", "v108")) as file:
        file.attrs.update(recording.attributes)
        file.attrs.update(
            format=FORMAT, version=_version(recording), simulated=int(recording.simulated)
        )
        if recording.recorded_at:
            file.attrs["recorded_at"] = recording.recorded_at.isoformat()
        if bridge := recording.bridge:
            file.create_group("bridge").attrs.update(bridge.attributes)
        if recording.vehicle:
            file.create_group("vehicle").attrs.update(asdict(recording.vehicle))
        passes = file.create_group("passes")
        for one_pass in recording.passes:
            group = passes.create_group(one_pass.name, track_order=True)
            group.attrs.update({**one_pass.stored_attributes, "direction": one_pass.direction})
            for channel in one_pass.channels:
                _write_channel(group, channel)


def _version(recording: Recording) -> int:
    """Version 1 wherever it serves, so that programs which know no decks can read the file."""
    is_wide = any(c.offset_m is not None for one in recording.passes for c in one.channels)
    return VERSION if is_wide or isinstance(recording.bridge, Deck | Points) else 1


def _write_channel(group: h5py.Group, channel: Channel) -> None:
    if "/" in channel.name or channel.name in ("", ".") or channel.name in group:
        raise InputError(f"the channel name {channel.name!r} is empty, repeated or has a slash")
    dataset = group.create_dataset(channel.name, channel.samples.shape, channel.samples.dtype)
    for first in range(0, len(channel.samples), _BLOCK_SAMPLES):
        dataset[first : first + _BLOCK_SAMPLES] = channel.samples[first : first + _BLOCK_SAMPLES]
    dataset.attrs.update(channel.attributes)
    for name in CHANNEL_FIELDS:
        if (value := getattr(channel, name)) is not None:
            dataset.attrs[name] = value
    if len(channel.gaps):
        dataset.attrs["gaps"] = channel.gaps
