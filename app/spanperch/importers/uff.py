"""Universal File Format dataset 58, text or binary, through pyuff."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pyuff

from spanperch.importers.limits import require_columns
from spanperch.importers.source import Column, Table, array_reader, named_apart
from spanperch_core.errors import InputError

_FUNCTIONS = {
    2: "an auto spectrum",
    3: "a cross spectrum",
    4: "a frequency response function",
    5: "a transmissibility",
    6: "a coherence",
    7: "an autocorrelation",
    8: "a cross-correlation",
    9: "a power spectral density",
    10: "an energy spectral density",
    12: "a spectrum",
    24: "a shock response spectrum",
}
_ORDINATES = {
    2: "stress",
    3: "strain",
    5: "temperature",
    6: "heat flux",
    8: "displacement",
    9: "force",
    11: "velocity",
    13: "force",
    15: "pressure",
    16: "mass",
    17: "elapsed time",
    18: "frequency",
    19: "speed of rotation",
    20: "order",
    21: "sound pressure",
}
_UNKNOWN, _TIME_RESPONSE = 0, 1
_SPECTRAL_AXES = (18, 19, 20)  # frequency, rpm and order
_DIRECTIONS = {1: "x", 2: "y", 3: "z"}


def read_uff(path: Path) -> list[Table]:
    file = pyuff.UFF(str(path))
    numbers = np.flatnonzero(file.get_dataset_types() == 58).tolist()
    require_columns(len(numbers))
    functions = [file.read_datasets(number) for number in numbers]
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 256))
        if not stream.read().rstrip(b" \r\n\x1a\0").endswith(b"    -1"):
            raise InputError("this UFF file is cut short")
    if not functions:
        raise InputError("holds no dataset 58, so no time history")
    clocks: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
    for function in functions:
        count = function["num_pts"]
        if len(function["data"]) < count:
            raise InputError(
                f"{_name(function)} has {len(function['data'])} of its {count} samples"
            )
        function["x"], function["data"] = function["x"][:count], function["data"][:count]
        clock = function["load_case_id"], hash(function["x"].tobytes())
        clocks.setdefault(clock, []).append(function)
    return [_table(members) for members in clocks.values()]


def _table(functions: list[dict[str, Any]]) -> Table:
    first = functions[0]
    columns = [_column(function) for function in functions]
    # A sensor that faces -Z is turned to +Z, or its share of each mode shape would be upside down.
    arrays = [each["data"].real * (-1 if each["rsp_dir"] < 0 else 1) for each in functions]
    unit = _text(first["abscissa_axis_units_lab"])
    times = Column("time", unit if unit in ("ms", "us") else "s", "time")
    if any(not column.quantity for column in columns):
        columns, arrays = [times, *columns], [first["x"], *arrays]
    return Table(named_apart(columns), array_reader(arrays))


def _column(function: dict[str, Any]) -> Column:
    kind = function["func_type"]
    quantity = _ORDINATES.get(function["ordinate_spec_data_type"], "")
    if kind not in (_UNKNOWN, _TIME_RESPONSE):
        quantity = _FUNCTIONS.get(kind, f"a function of type {kind}")
    elif np.iscomplexobj(function["data"]) or function["abscissa_spec_data_type"] in _SPECTRAL_AXES:
        quantity = "a spectrum"
    elif abs(function["rsp_dir"]) > max(_DIRECTIONS):
        quantity = "rotation"
    position = re.fullmatch(
        r"position (-?\d+(?:\.\d+)?) m(?:, offset (-?\d+(?:\.\d+)?) m)?", function["id5"]
    )
    return Column(
        _name(function),
        _text(function["ordinate_axis_units_lab"]),
        quantity,
        position_m=float(position[1]) if position else None,
        offset_m=float(position[2]) if position and position[2] else None,
    )


def _name(function: dict[str, Any]) -> str:
    if function["rsp_node"]:
        direction = _DIRECTIONS.get(abs(function["rsp_dir"]), "")
        entity = _text(function["rsp_ent_name"]) or "node"
        return f"{entity} {function['rsp_node']} {direction}".strip()
    return _text(function["id1"]).split(" : ")[0] or _text(function["rsp_ent_name"]) or "response"


def _text(field: str) -> str:
    return "" if field.strip() == "NONE" else field.strip()
