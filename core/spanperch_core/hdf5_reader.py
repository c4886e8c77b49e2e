"""Read a recording (docs/recording-format.md), trusting nothing in the file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import MISSING, fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from spanperch_core.bridge import KINDS, Bridge
from spanperch_core.errors import InputError, Phrase, phrase
from spanperch_core.girder import Girder
from spanperch_core.hdf5_writer import CHANNEL_FIELDS, FORMAT, VERSION
from spanperch_core.recording import REAL_YEARS, Attributes, Channel, Pass, Recording
from spanperch_core.structure import Excitation
from spanperch_core.vehicle import Vehicle

_IMPORT = Phrase("`spanperch import`", "“Import logger files” on the start page")
MAX_CHANNELS = 20_000
MAX_UNPACKED_BYTES = 2 << 30
_ALWAYS_UNPACKED_BYTES, _MAX_EXPANSION = 256 << 20, 100
_MAP_ABOVE_BYTES = 4 << 20
_ORDERS = ("axle_masses_kg", "axle_offsets_m", "speed_m_s")  # a vehicle's defaults are not assumed
_BLOCK_SAMPLES = 1 << 20
# Any other filter would have HDF5 search the disk for a plugin, and run it.
_BUILT_IN_FILTERS = {
    h5py.h5z.FILTER_DEFLATE,
    h5py.h5z.FILTER_SHUFFLE,
    h5py.h5z.FILTER_FLETCHER32,
    h5py.h5z.FILTER_SZIP,
    h5py.h5z.FILTER_NBIT,
    h5py.h5z.FILTER_SCALEOFFSET,
    h5py.h5z.FILTER_LZF,
}


def read_recording(path: Path, with_passes: bool = True) -> Recording:
    """Long channels are mapped from the file, not loaded. Nothing is written."""
    with _naming(str(path)):
        if not path.is_file():
            raise InputError("is a folder, not a recording" if path.is_dir() else "no such file")
        if path.stat().st_size == 0:
            raise InputError("the file is empty")
        try:
            if not h5py.is_hdf5(path):
                raise InputError(phrase(t"not an HDF5 recording; {_IMPORT} reads other formats"))
            with open_hdf5(path) as file:
                return _read(file, path, with_passes)
        except (OSError, KeyError, RuntimeError) as error:
            raise InputError(
                f"the HDF5 file is truncated, damaged or unreadable ({error})"
            ) from error


def open_hdf5(path: Path) -> h5py.File:
    """Unlocked, as network drives need. HDF5 refuses that if this process has it open, locked."""
    try:
        return h5py.File(path, "r", locking=False)
    except OSError as error:
        if "locking" not in str(error):
            raise
        return h5py.File(path, "r")


def local_members(group: h5py.Group) -> dict[str, Any]:
    """A group's members, refusing any that would make HDF5 read another file."""
    members = {}
    for name in group:
        if not isinstance(group.get(name, getlink=True), h5py.HardLink):
            raise InputError(f"{name!r} in {group.name} is a link, and links are not followed")
        member = members[name] = group[name]
        if isinstance(member, h5py.Dataset):
            require_self_contained(member)
    return members


def require_self_contained(dataset: h5py.Dataset) -> None:
    if dataset.is_virtual or dataset.external:
        raise InputError(f"{dataset.name} keeps its data in another file, which is not read")
    pipeline = dataset.id.get_create_plist()
    if {pipeline.get_filter(k)[0] for k in range(pipeline.get_nfilters())} - _BUILT_IN_FILTERS:
        raise InputError(f"{dataset.name} needs a compression plugin, and plugins are not run")


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(phrase(t"{place}: {error}")) from error
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{place}: an attribute has the wrong type ({error})") from error


def _read(file: h5py.File, path: Path, with_passes: bool) -> Recording:
    root = _attributes(file)
    if root.pop("format", None) != FORMAT:
        raise InputError(phrase(t"an HDF5 file, but not a Spanperch recording; try {_IMPORT}"))
    if (version := root.pop("version", None)) not in range(1, VERSION + 1):
        raise InputError(
            f"the recording is version {version}; this release reads up to version {VERSION}"
        )
    members = local_members(file)
    lacks: list[str] = []
    bridge = vehicle = recorded_at = None
    if "bridge" in members:
        with _naming("/bridge"):
            bridge = _read_bridge(_attributes(members["bridge"]), lacks)
    if "vehicle" in members:
        with _naming("/vehicle"):
            vehicle = _describe(Vehicle, _attributes(members["vehicle"]), lacks)
    if stamp := root.pop("recorded_at", None):
        when = datetime.fromisoformat(stamp)
        recorded_at = when.replace(tzinfo=when.tzinfo or UTC) if when.year in REAL_YEARS else None
    simulated = bool(root.pop("simulated", False))
    passes = _read_passes(members.get("passes"), path) if with_passes else ()
    if bridge:
        usual: Excitation = "vehicle" if vehicle and bridge.takes_vehicle else bridge.excitation
        passes = tuple(replace(p, excitation=p.excitation or usual) for p in passes)
    return Recording(
        passes, bridge, vehicle, recorded_at, simulated, _scalars(root), path, tuple(lacks)
    )


def _read_bridge(values: dict[str, Any], lacks: list[str]) -> Bridge | None:
    if (kind := values.get("kind", Girder.kind)) not in KINDS:
        raise InputError(f"kind must be {' or '.join(KINDS)}, not {kind!r}")
    return _describe(KINDS[kind], KINDS[kind].fields_from(values), lacks)


def _describe[Described: Bridge | Vehicle](
    noun: type[Described], values: dict[str, Any], lacks: list[str]
) -> Described | None:
    required = [f.name for f in fields(noun) if f.default is MISSING or f.name in _ORDERS]
    if missing := [name for name in required if name not in values]:
        lacks.extend(missing)
        return None
    given: dict[str, Any] = {}
    for field in fields(noun):
        if field.name in values:
            convert: Any = field.type if field.type in (float, int, bool, str) else _floats
            given[field.name] = convert(values[field.name])
    return noun(**given)


def _read_passes(group: Any, path: Path) -> tuple[Pass, ...]:
    if not isinstance(group, h5py.Group) or not len(group):
        raise InputError("the recording has no passes")
    passes = []
    channel_count = unpacked_bytes = 0
    for name, member in sorted(local_members(group).items(), key=lambda item: _natural(item[0])):
        if not isinstance(member, h5py.Group):
            raise InputError(f"/passes/{name} is not a group")
        channel_count += len(member)
        if channel_count > MAX_CHANNELS:
            raise InputError(f"the recording has more than {MAX_CHANNELS:,} channels")
        datasets = {k: v for k, v in local_members(member).items() if isinstance(v, h5py.Dataset)}
        unpacked_bytes += sum(d.nbytes for d in datasets.values() if d.id.get_offset() is None)
        if unpacked_bytes > MAX_UNPACKED_BYTES:
            raise InputError(
                f"its chunked samples unpack to more than {MAX_UNPACKED_BYTES >> 30} GiB"
            )
        if unpacked_bytes > max(_ALWAYS_UNPACKED_BYTES, _MAX_EXPANSION * path.stat().st_size):
            raise InputError(
                f"its samples would unpack to {unpacked_bytes >> 20:,} MiB, over "
                f"{_MAX_EXPANSION} times its size, so they were never written or hold nothing"
            )
        with _naming(f"pass {name}"):
            channels = tuple(_read_channel(*item, path) for item in datasets.items())
            values = _attributes(member)
            passes.append(
                Pass.stored_as(name, channels, int(values.pop("direction", 1)), _scalars(values))
            )
    if not any(len(channel.samples) for one in passes for channel in one.channels):
        raise InputError("the recording has no samples")
    return tuple(passes)


def _read_channel(name: str, dataset: h5py.Dataset, path: Path) -> Channel:
    with _naming(f"sensor {name}"):
        values = _attributes(dataset)
        if missing := {"rate_hz", "start_s", "scale_m_s2"} - values.keys():
            raise InputError(f"lacks {', '.join(sorted(missing))}")
        converters: dict[str, Any] = {"point": str, "axis": _floats}
        known = {k: converters.get(k, float)(values.pop(k)) for k in CHANNEL_FIELDS if k in values}
        gaps = np.asarray(values.pop("gaps", ()), np.int64).reshape(-1, 2)
        offset = dataset.id.get_offset()
        if offset is not None and dataset.nbytes > _MAP_ABOVE_BYTES and _is_plain(dataset):
            samples = np.asarray(np.memmap(path, dataset.dtype, "r", offset, dataset.shape))
        else:
            samples = np.asarray(dataset[()])
        channel = Channel(name, samples, gaps=gaps, attributes=_scalars(values), **known)
        if samples.dtype.kind == "f":
            _require_finite(channel, dataset)
        return channel


def _is_plain(dataset: h5py.Dataset) -> bool:
    """HDF5 can keep a 20-bit count anywhere in 32, and h5py then calls it an int32 all the same."""
    return dataset.dtype.kind in "iuf" and dataset.id.get_type() == h5py.h5t.py_create(
        dataset.dtype
    )


def _require_finite(channel: Channel, dataset: h5py.Dataset) -> None:
    # Reads go through HDF5, so that the check does not leave a mapped file resident.
    for first in range(0, len(channel.samples), _BLOCK_SAMPLES):
        finite = np.isfinite(dataset[first : first + _BLOCK_SAMPLES])
        if not finite.all():
            bad = ~finite.reshape(len(finite), -1).all(axis=1)
            bad &= ~channel.is_filler(first, first + len(finite))
            if bad.any():
                raise InputError(f"sample {first + int(bad.argmax())} is NaN or infinite")


def _attributes(node: h5py.HLObject) -> dict[str, Any]:
    """As plain Python. Other writers store text as bytes, and scalars as one-element arrays."""
    values = {}
    for name, stored in node.attrs.items():
        array = np.asarray(stored)
        value = array.item() if array.size == 1 else array.tolist()
        values[name] = value.decode(errors="replace") if isinstance(value, bytes) else value
    return values


def _floats(value: Any) -> tuple[float, ...]:
    return tuple(float(number) for number in np.ravel(value))


def _scalars(values: dict[str, Any]) -> Attributes:
    return {name: value for name, value in values.items() if isinstance(value, str | float | int)}


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits.group().zfill(12), name)
