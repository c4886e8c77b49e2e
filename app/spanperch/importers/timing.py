"""A time column's unit, or what the user must be asked about it."""

import numpy as np

from spanperch.importers.options import CHANNELS, RATE, TIME_COLUMN, TIME_UNIT
from spanperch.importers.quantities import quantity_of, rises
from spanperch.importers.source import Column, Table
from spanperch.importers.units import TIME_UNITS_S, canonical, time_unit_of_name
from spanperch_core.errors import phrase

# Bare numbers that step by more than this are as likely milliseconds or a count as seconds.
_MAX_PLAIN_STEP_S = 0.15
_SLOWEST_HZ, _FASTEST_HZ = 0.5, 250_000.0
_BURST_STEPS, _LEAST_BURSTS, _PAUSED_SHARE = 5, 6, 0.3


def stated_unit_s(column: Column) -> float | None:
    return TIME_UNITS_S.get(canonical(column.unit) or time_unit_of_name(column.name))


def timing(table: Table, index: int, given_unit: str | None) -> tuple[float | None, str]:
    """The seconds in one unit, if that is known, and the question, if there is one."""
    column, times = table.columns[index], table.readings[index]
    name, steps = column.name, np.diff(times)
    if not (steps > 0).any():
        return 1.0, phrase(t"its times, in {name}, do not increase; give {RATE}")
    if (steps < 0).mean() > 0.25:
        return 1.0, f"its times, in {name}, do not increase; sort the rows by time"
    step = float(np.median(steps[steps > 0]))
    stated_s = stated_unit_s(column)
    unit_s = stated_s or TIME_UNITS_S.get(given_unit or "")
    is_plain = (not column.unit and time_unit_of_name(name) == "") or not column.labelled
    if unit_s is None and not (is_plain and 1 / _FASTEST_HZ <= step <= _MAX_PLAIN_STEP_S):
        return None, phrase(
            t"{name} rises in steps of {step:g}, which may be seconds, another unit or a count; "
            t"give {TIME_UNIT} or {RATE}"
        )
    unit_s = unit_s or 1.0
    if any(each.sensor for each in table.columns):  # the format's own stamps
        return unit_s, ""
    usual = steps[(steps >= 0) & (steps < 1000 * step)]
    rate_hz = float(1 / (unit_s * usual.mean()))
    if not _SLOWEST_HZ <= rate_hz <= _FASTEST_HZ:
        return unit_s, phrase(
            t"{name} gives {rate_hz:.3g} samples a second, which no accelerometer on a bridge "
            t"takes; correct its unit, or give {RATE}"
        )
    pauses = usual[usual > _BURST_STEPS * step]
    if len(pauses) >= _LEAST_BURSTS and pauses.sum() > _PAUSED_SHARE * usual.sum():
        return unit_s, phrase(
            t"its times come in bursts, about {rate_hz:.3g} rows a second in all. If rows were "
            t"stamped as their packets arrived, give the sensor's own {RATE}. If the sensor "
            t"paused, the bursts are too short to use"
        )
    return unit_s, ""


def rival_clocks(table: Table, index: int) -> str:
    """Asks which to follow, where two run at different speeds."""
    spans_s = {
        k: float(np.ptp(times)) * unit_s
        for k, (column, times) in enumerate(zip(table.columns, table.readings, strict=True))
        if quantity_of(column) == "time" and rises(times) and len(np.unique(times)) > 20
        if (unit_s := stated_unit_s(column))
    }
    if index not in spans_s or max(spans_s.values()) < 1.2 * min(spans_s.values()):
        return ""
    names = " and ".join(table.columns[k].name for k in spans_s)
    return phrase(
        t"{names} are different clocks; choose one with {TIME_COLUMN}, and its sensors with "
        t"{CHANNELS}"
    )
