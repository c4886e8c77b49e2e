"""When a visit was, from what the user typed or the files say.

A time with no zone is this computer's, so that it is shown and filed as it was written.
"""

from collections.abc import Iterable
from datetime import datetime

from spanperch_core.errors import InputError
from spanperch_core.recording import REAL_YEARS


def typed_date(text: str) -> datetime:
    try:
        if date := first_date([datetime.fromisoformat(text)]):
            return date
    except ValueError:
        pass
    raise InputError(f"{text!r} is not a date such as 2024-05-31, from {REAL_YEARS[0]} on")


def first_date(dates: Iterable[datetime | None]) -> datetime | None:
    """The first that can be real, with a zone."""
    real = (date for date in dates if date and date.year in REAL_YEARS)
    return next((date if date.tzinfo else date.astimezone() for date in real), None)
