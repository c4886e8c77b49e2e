"""National Instruments TDMS, streamed through npTDMS with its scaling applied."""

from collections.abc import Iterator, Sequence
from datetime import UTC
from pathlib import Path
from typing import Any

import numpy as np
from nptdms import TdmsFile

from spanperch.importers.limits import require_columns, require_modest_expansion
from spanperch.importers.source import (
    BlockReader,
    Column,
    Table,
    array_reader,
    named_apart,
)
from spanperch.importers.units import split_headings
from spanperch_core.arrays import Floats


def read_tdms(path: Path) -> list[Table]:
    # Given a path, npTDMS would also trust an index file that lies beside it.
    with path.open("rb") as stream, TdmsFile.open(stream) as file:
        channels = [channel for group in file.groups() for channel in group.channels()]
        channels = [c for c in channels if len(c) and c.dtype.kind in "iufM"]
        require_columns(len(channels))
        require_modest_expansion(8 * sum(len(c) for c in channels), path.stat().st_size)
        clocks: dict[tuple[Any, ...], list[Any]] = {}
        for channel in channels:
            timing = [
                channel.properties.get(k)
                for k in ("wf_increment", "wf_start_offset", "wf_start_time")
            ]
            clocks.setdefault((channel.group_name, len(channel), *timing), []).append(channel)
        cut = file.file_status.incomplete_final_segment
        return [_table(path, members, cut) for members in clocks.values()]


def _table(path: Path, channels: list[Any], cut: bool) -> Table:
    properties = channels[0].properties
    step_s = properties.get("wf_increment")
    started = properties.get("wf_start_time")
    dated = isinstance(started, np.datetime64) and started > np.datetime64("1971")
    return Table(
        named_apart([_column(channel) for channel in channels]),
        _reader(path, [(channel.group_name, channel.name) for channel in channels]),
        name=channels[0].group_name,
        # LabVIEW writes a step of 1 for a waveform that was given no timing.
        rate_hz=1 / step_s if step_s and step_s != 1 else None,
        start_s=float(properties.get("wf_start_offset", 0)),
        recorded_at=started.astype("datetime64[s]").item().replace(tzinfo=UTC) if dated else None,
        notes=("the file is cut short; what precedes the cut was read",) if cut else (),
    )


def _column(channel: Any) -> Column:
    if channel.dtype.kind == "M":
        return Column(channel.name, "s", "time")
    name, unit = split_headings([channel.name])[0]
    properties = channel.properties
    unit = properties.get("unit_string") or properties.get("NI_UnitDescription") or unit
    against = f"{properties.get('wf_xunit_string', '')} {properties.get('wf_xname', '')}".lower()
    return Column(name, str(unit), "a spectrum" if "hz" in against or "freq" in against else "")


def _reader(path: Path, names: list[tuple[str, str]]) -> BlockReader:
    def read(indices: Sequence[int], rows: int) -> Iterator[tuple[Floats, float]]:
        with path.open("rb") as stream, TdmsFile.open(stream) as file:
            channels = [file[group][name] for group, name in names]
            yield from array_reader([_Seconds(c) if c.dtype.kind == "M" else c for c in channels])(
                indices, rows
            )

    return read


class _Seconds:
    """A channel of timestamps, as seconds from its first."""

    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._origin = channel[0]

    def __len__(self) -> int:
        return len(self._channel)

    def __getitem__(self, rows: slice) -> Floats:
        return np.asarray((self._channel[rows] - self._origin) / np.timedelta64(1, "s"))
