"""One writer for each format, chosen by the file's ending."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from spanperch.exporters.series import Series, spreadsheet_text
from spanperch.importers.source import SIMULATED_MARK
from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError
from spanperch_core.files import creating
from spanperch_core.recording import Recording

_BLOCK_ROWS = 1 << 16
_MAX_MATLAB_BYTES = 2 << 30  # the limit of the version that SciPy writes
_UFF_TIME, _UFF_ACCELERATION, _UFF_TIME_RESPONSE = 17, 12, 1
Passes = dict[str, list[Series]]


def export_recording(
    recording: Recording, path: Path, force: bool = False, vertical: bool = False
) -> list[str]:
    """Returns notes for the user."""
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(f"{path}: the name must end in one of {', '.join(_WRITERS)}")
    if recording.path and path.exists() and path.samefile(recording.path):
        raise InputError(f"{path}: is the recording itself; choose another name")
    passes = {
        one.name: [Series(channel, vertical) for channel in one.channels if len(channel.samples)]
        for one in recording.passes
    }
    samples = sum(len(s.channel.samples) * len(s.names) for each in passes.values() for s in each)
    if write is _write_matlab and 8 * samples > _MAX_MATLAB_BYTES:
        raise InputError(
            f"{path}: too large for a MATLAB file; MATLAB's h5read opens the recording"
        )
    with creating(path, force) as scratch:
        write(passes, recording.simulated, scratch)
    if write is _write_uff and any(len(c.gaps) for one in recording.passes for c in one.channels):
        return [f"{path}: UFF cannot mark gaps, so each unbroken stretch is a dataset of its own"]
    return []


def _write_csv(passes: Passes, simulated: bool, path: Path) -> None:
    """Channels on one clock share rows. Each other clock, and each pass, follows with its own."""
    import pandas as pd

    def headings(series: Series) -> list[str]:
        return [spreadsheet_text(f"{name} (m/s2)") for name in series.names]

    def place(series: Series) -> dict[str, Any]:
        channel = series.channel
        if channel.position_m is not None:
            metres = {"position": channel.position_m, "offset": channel.offset_m}
            return {
                spreadsheet_text(f"{channel.name} {name} (m)"): value
                for name, value in metres.items()
                if value is not None
            }
        if channel.point:
            return {spreadsheet_text(f"{channel.name} point"): spreadsheet_text(channel.point)}
        return {}

    every = [series for each in passes.values() for series in each]
    columns = ["time (s)", *(heading for series in every for heading in headings(series))]
    columns = list(
        dict.fromkeys([*columns, "pass", *(h for series in every for h in place(series))])
    )
    if simulated:
        columns.append(SIMULATED_MARK)
    # The byte order mark is what makes Excel read non-Latin names.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        pd.DataFrame(columns=columns).to_csv(file, index=False)
        for name, each in passes.items():
            clocks: dict[tuple[float, float], list[Series]] = {}
            for series in each:
                clocks.setdefault((series.channel.start_s, series.channel.rate_hz), []).append(
                    series
                )
            for together in clocks.values():
                longest = max(together, key=lambda series: len(series.channel.samples))
                for first in range(0, len(longest.channel.samples), _BLOCK_ROWS):
                    stop = first + _BLOCK_ROWS
                    cells: dict[str, Any] = {"time (s)": pd.Series(longest.times_s(first, stop))}
                    for series in together:
                        values = map(pd.Series, series.values_m_s2(first, stop).T)
                        cells |= dict(zip(headings(series), values, strict=True)) | place(series)
                    cells["pass"] = spreadsheet_text(name)
                    pd.DataFrame(cells).reindex(columns=columns).to_csv(
                        file, header=False, index=False
                    )


def _write_uff(passes: Passes, simulated: bool, path: Path) -> None:
    """Binary dataset 58, which keeps every digit. A pass is a load case."""
    import pyuff

    file = pyuff.UFF(str(path))
    mark = f"{SIMULATED_MARK}, " if simulated else ""
    for number, (pass_name, each) in enumerate(passes.items(), 1):
        for series in each:
            channel = series.channel
            place = channel.point or "NONE"
            if channel.position_m is not None:
                place = f"position {channel.position_m:.6f} m"
                place += "" if channel.offset_m is None else f", offset {channel.offset_m:.6f} m"
            functions = [
                {
                    "type": 58,
                    "binary": 1,
                    "func_type": _UFF_TIME_RESPONSE,
                    "load_case_id": number,
                    "id1": _uff_line(name),
                    "id2": _uff_line(f"{mark}pass {pass_name}"),
                    "id5": _uff_line(place),
                    **dict.fromkeys(("rsp_node", "rsp_dir", "ref_node", "ref_dir"), 0),
                    "abscissa_spacing": 1,
                    "abscissa_spec_data_type": _UFF_TIME,
                    "abscissa_axis_units_lab": "s",
                    "ordinate_spec_data_type": _UFF_ACCELERATION,
                    "ordinate_len_unit_exp": 1,
                    "ordinate_axis_units_lab": "m/s^2",
                    "orddenom_spec_data_type": 0,
                    # Only the start and the step are written.
                    "x": channel.start_s + (first + np.arange(2)) / channel.rate_hz,
                    "data": values,
                }
                for name, first, values in _unbroken(series)
            ]
            try:
                file.write_datasets(functions, mode="add")
            except Exception as error:  # pyuff raises nothing more specific
                raise OSError(str(error)) from error


def _unbroken(series: Series) -> Iterator[tuple[str, int, Floats]]:
    """Each column's stretches between gaps, with the number of their first sample."""
    for name, values in zip(series.names, series.values_m_s2().T, strict=True):
        edges = np.flatnonzero(np.diff(~np.isnan(values), prepend=False, append=False))
        for first, stop in edges.reshape(-1, 2).tolist():
            yield name, first, values[first:stop]


def _uff_line(text: str) -> str:
    """A line break or a run of spaces in a name could pass for the end of the dataset."""
    return " ".join(text.split())[:80]


def _write_matlab(passes: Passes, simulated: bool, path: Path) -> None:
    """`passes{p}.channels{c}` is a struct: names stay text, whatever MATLAB allows in a field."""
    from scipy.io import savemat

    def described(series: Series) -> dict[str, Any]:
        channel = series.channel
        fields = ("name", "rate_hz", "start_s", "position_m", "offset_m", "point")
        known = {f: value for f in fields if (value := getattr(channel, f)) is not None}
        return known | {"unit": "m/s2", "acceleration": series.values_m_s2()}

    cells = [
        {"name": name, "channels": np.array([described(series) for series in each], object)}
        for name, each in passes.items()
    ]
    origin = {"origin": SIMULATED_MARK} if simulated else {}
    savemat(path, {**origin, "passes": np.array(cells, object)}, appendmat=False)


_WRITERS: dict[str, Callable[[Passes, bool, Path], None]] = {
    ".csv": _write_csv,
    ".uff": _write_uff,
    ".unv": _write_uff,
    ".mat": _write_matlab,
}
