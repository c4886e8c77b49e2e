"""The user's answers about a logger's files, which can be saved for the next one."""

import hashlib
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_config_path
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from spanperch.importers.limits import require_size
from spanperch.importers.source import Source, blaming
from spanperch.importers.units import ACCELERATION_UNITS_M_S2, TIME_UNITS_S, canonical
from spanperch_core.errors import InputError
from spanperch_core.files import creating

_MAX_MAPPING_BYTES = 1 << 20


def _known(unit: str | None, units: dict[str, float]) -> str | None:
    if unit is not None and canonical(unit) not in units:
        raise ValueError(f"{unit!r} is not one of {', '.join(units)}")
    return unit and canonical(unit)


class Calibration(BaseModel):
    """A unit of acceleration, or the m/s² in one of the file's own units, such as a volt."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    unit: str | None = None
    scale_m_s2: float | None = None

    @field_validator("unit")
    @classmethod
    def _unit_is_acceleration(cls, unit: str | None) -> str | None:
        return _known(unit, ACCELERATION_UNITS_M_S2)

    @field_validator("scale_m_s2")
    @classmethod
    def _scale_is_usable(cls, scale: float | None) -> float | None:
        if scale is not None and not 1e-15 <= abs(scale) <= 1e9:
            raise ValueError("its size must be from 1e-15 to 1e9")
        return scale


class ColumnMapping(Calibration):
    """Three columns given the same `channel` are the x, y and z of one sensor."""

    channel: str | None = None


class Mapping(Calibration):
    """Without `columns`, every column that can be acceleration is taken.

    The unit here serves columns that state none. `places` gives a channel, by its own name or
    its first column's, a position in metres, that and an offset on a deck, or a point on a frame.
    """

    rate_hz: Annotated[float, Field(ge=1e-3, le=1e7)] | None = None
    time_column: str | None = None
    time_unit: str | None = None
    columns: dict[str, ColumnMapping] | None = None
    places: dict[str, float | tuple[float, float] | str] = {}
    missing_as_gaps: bool = False

    @field_validator("time_unit")
    @classmethod
    def _unit_is_time(cls, unit: str | None) -> str | None:
        return _known(unit, TIME_UNITS_S)


def make_mapping(**fields: Any) -> Mapping:
    try:
        return Mapping(**fields)
    except ValidationError as error:
        raise InputError(_first_complaint(error)) from error


def load_mapping(path: Path) -> Mapping:
    with blaming(path):
        require_size(path.stat().st_size, _MAX_MAPPING_BYTES)
        try:
            return Mapping.model_validate_json(path.read_text("utf-8-sig", "replace"))
        except ValidationError as error:
            raise InputError(f"not a mapping: {_first_complaint(error)}") from error


def save_mapping(mapping: Mapping, path: Path, force: bool = False) -> None:
    with creating(path, force) as scratch:
        scratch.write_text(mapping.model_dump_json(indent=2, exclude_defaults=True), "utf-8")


def remembered_path(source: Source) -> Path:
    """Where the mapping for files with these columns is kept, in the user's settings."""
    layout = {(c.name, c.unit) for table in source.tables for c in table.columns}
    digest = hashlib.sha256(repr((source.format_name, sorted(layout))).encode()).hexdigest()
    return user_config_path("spanperch") / "mappings" / f"{digest[:16]}.json"


def remember_mapping(mapping: Mapping, source: Source) -> None:
    path = remembered_path(source)
    with blaming(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    save_mapping(mapping, path, force=True)


def _first_complaint(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(str(part) for part in first["loc"])
    return f"{place}: {first['msg'].removeprefix('Value error, ')}".removeprefix(": ")
