"""Dates and times of day in a table, as seconds from the first of them."""

import re
import warnings
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from spanperch_core.arrays import Floats

_FRACTION = r"(?<=:\d\d)([.,]\d+)"
_AFTER_A_COLON = r"(?<=:\d\d:\d\d):(\d+)"
_ZONE = r":\d\d( ?[AP]M)? ?(Z|UTC|[-+]\d\d:?\d\d)$"
_CLOCKS = ("%H:%M:%S", "%I:%M:%S %p")
_DAY_S, _HOUR_S = 86_400, 3600


@dataclass(frozen=True)
class StampReader:
    """`recorded_at` is None where the stamps have no date, or one that reads two ways.

    It has a zone only if they do.
    """

    pattern: str
    origin: pd.Timestamp
    recorded_at: datetime | None
    ambiguous: bool
    digits: int  # of a fraction that follows a colon, which may lack its leading zeros

    def seconds(self, cells: pd.Series[str]) -> Floats:
        cells = _with_points(cells, self.digits)
        seconds = np.asarray((_parse(cells, self.pattern) - self.origin).dt.total_seconds(), float)
        past_midnight = (seconds < -_HOUR_S) & (self.pattern in _CLOCKS)
        return np.asarray(seconds + _DAY_S * past_midnight)


def stamp_reader(examples: list[str]) -> StampReader | None:
    """The reading that explains the most examples, or None if there is none."""
    digits = max((len(d) for each in examples for d in re.findall(_AFTER_A_COLON, each)), default=0)
    cells = _with_points(pd.Series(examples, dtype=str), digits)
    whole = re.sub(_FRACTION, "", cells[0])
    with warnings.catch_warnings(action="ignore"):  # pandas warns when a guess ignores dayfirst
        guesses = [guess_datetime_format(whole, dayfirst=first) for first in (True, False)]
    dated = [guess for guess in dict.fromkeys(guesses) if guess and not guess.startswith("%Y")]
    if re.match(r"\d{4}\D", whole):
        dated = ["ISO8601"]
    elif numeric := re.match(r"\d\d?([/.-])\d\d?\1(\d+),? ", whole):
        # pandas guesses neither two-digit years nor every twelve-hour clock.
        mark, year = numeric[1], "%Y" if len(numeric[2]) == 4 else "%y"
        days = (f"%d{mark}%m{mark}{year}", f"%m{mark}%d{mark}{year}")
        dated += [f"{day} {clock}" for day in days for clock in _CLOCKS]
    readings = {p: _parse(cells, p) for p in (*dated, *_CLOCKS, "%M:%S")}
    most = max(stamps.count() for stamps in readings.values())
    if not most:
        return None
    fitting = {p: stamps.dropna() for p, stamps in readings.items() if stamps.count() == most}
    # Where a record runs past midnight, the true reading is the one that advances by a day.
    pattern = min(fitting, key=lambda p: fitting[p].max() - fitting[p].min())
    origin = fitting[pattern].iloc[0]
    ambiguous = len({stamps.iloc[0] for stamps in fitting.values()}) > 1
    known = pattern in dated and not ambiguous
    written = origin if re.search(_ZONE, whole.strip()) else origin.tz_localize(None)
    return StampReader(
        pattern, origin, written.floor("s").to_pydatetime() if known else None, ambiguous, digits
    )


def _with_points(cells: pd.Series[str], digits: int) -> pd.Series[str]:
    if not digits:
        return cells
    return cells.str.replace(_AFTER_A_COLON, lambda found: f".{found[1]:0>{digits}}", regex=True)


def _parse(cells: pd.Series[str], pattern: str) -> pd.Series[pd.Timestamp]:
    cells = cells.astype(str).str.strip()
    if pattern == "ISO8601":
        return pd.to_datetime(
            cells.str.replace(",", "."), format=pattern, errors="coerce", utc=True
        )
    # Writers leave the fraction off whole seconds, so it is read apart from the pattern.
    fraction_s = cells.str.extract(_FRACTION)[0].str.replace(",", ".").astype(float).fillna(0)
    whole = cells.str.replace(_FRACTION, "", regex=True)
    stamps = pd.to_datetime(whole, format=pattern, errors="coerce", utc=True)
    return stamps + pd.to_timedelta((fraction_s * 1e9).round(), unit="ns")
