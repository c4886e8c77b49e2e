"""What a column's unit and name say about it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from spanperch_core.structure import GRAVITY_M_S2

ACCELERATION_UNITS_M_S2 = {
    "m/s2": 1.0,
    "g": GRAVITY_M_S2,
    "mg": GRAVITY_M_S2 / 1e3,
    "ug": GRAVITY_M_S2 / 1e6,
    "cm/s2": 1e-2,
    "mm/s2": 1e-3,
    "um/s2": 1e-6,
    "gal": 1e-2,
    "in/s2": 0.0254,
    "ft/s2": 0.3048,
}
TIME_UNITS_S = {
    "s": 1.0,
    "ms": 1e-3,
    "us": 1e-6,
    "ns": 1e-9,
    "min": 60.0,
    "h": 3600.0,
    "d": 86400.0,
}
VOLTS = {"mv": 1e-3, "uv": 1e-6}
# A sensor's output before calibration: acceleration only once the user gives its scale.
UNCALIBRATED = ("voltage", "raw counts")

_UNITS_OF = {
    "voltage": "v mv uv volt volts",
    "raw counts": "counts count cts lsb adc",
    "strain": "strain ustrain microstrain ue uε ε um/m mm/m m/m",
    "displacement": "m mm cm um in ft",
    "velocity": "m/s mm/s cm/s um/s in/s km/h",
    "temperature": "°c c degc celsius °f degf k",
    "pressure": "pa kpa mpa hpa bar mbar psi",
    "force": "n kn lbf kg",
    "rotation": "deg ° rad mrad deg/s °/s rad/s dps rad/s2",
    "frequency": "hz khz",
    "level": "db %",
}
_WORDS_OF = {
    "time": "t time times timestamp timestamps ts datetime elapsed seconds millis micros nanos "
    "zeit tiempo temps tempo",
    "spectral density": "psd asd fft spectrum frf",
    "frequency": "freq frequency frequencies",
    "strain": "strain microstrain",
    "displacement": "displacement disp deflection lvdt",
    "velocity": "velocity vel speed wind",
    "temperature": "temperature temp",
    "pressure": "pressure",
    "force": "force load",
    "rotation": "gyro gyr gyroscope tilt inclination ang angle angular rot rotation "
    "pitch roll yaw "
    "azimuth heading orientation quaternion quat",
    "place": "latitude longitude lat lon lng altitude",
    "gravity alone": "gravity",
    "magnetic field": "mag magnetometer",
    "humidity": "humidity",
    "voltage": "voltage battery",
}
_SPELLINGS = (
    # A superscript two or a micro sign that was once garbled arrives as U+FFFD.
    (r"(?<=/s)\ufffd", "2"),
    (r"^(μ|\ufffd(?=[gsm])|micro(?=[gs]$|sec))", "u"),
    (r"^nano(?=s$|sec)", "n"),
    (r"^(hours?|hrs?)$", "h"),
    (r"^days?$", "d"),
    (r"^(minutes?|mins)$", "min"),
    (r"^milli-?", "m"),
    (r"sec(ond)?s?", "s"),
    (r"(/s/s|/ss|[.·_]?s[-−]2|_s_?2|ps2)$", "/s2"),
    (r"^(mss|ms2)$", "m/s2"),
    (r"^(gs|g's|gn)$", "g"),
)
_PLAIN_TIME_WORDS = ("stamp", "rel", "relative", "unix", "epoch", "utc", "sample", "x", "value")
_ACCELERATION = re.compile(r"acc|(^a?|[\W_])[xyz]$", re.IGNORECASE)
_BRACKETED = re.compile(r"(.*?)[\s_]*[(\[{]\s*(?:in )?([^()\[\]{}]*)[)\]}]\s*")


def canonical(unit: str) -> str:
    text = re.sub(r"[\s^*()\[\]]", "", unicodedata.normalize("NFKC", unit).lower())
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text)
    return text


def quantity_of_unit(unit: str) -> str:
    """Empty for a unit that is not known."""
    text = canonical(unit)
    if text in ACCELERATION_UNITS_M_S2:
        return "acceleration"
    if text in TIME_UNITS_S:
        return "time"
    if re.search(r"/(√|sqrt|rt)?hz$", text):
        return "spectral density"
    return next((quantity for quantity, units in _UNITS_OF.items() if text in units.split()), "")


def words_of(name: str) -> list[str]:
    return re.findall(
        r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name).lower()
    )


def quantity_of_name(name: str) -> str:
    words = set(words_of(name))
    if len(name) > 1 and not (len(words) == 2 and words & TIME_UNITS_S.keys() - {"d", "h"}):
        words.discard("t")  # T1 is a sensor
    if re.fullmatch(r"time(stamp)?[mun]s", name.lower()):
        return "time"
    return next((quantity for quantity, known in _WORDS_OF.items() if words & {*known.split()}), "")


def time_unit_of_name(name: str) -> str:
    """As in `TimeMs` or `millis`. Empty for a plain name, and "?" for a strange one."""
    words = [re.sub(r"^time(stamp)?(?=[mun]s$)", "", word) for word in words_of(name)]
    if units := [unit for word in words if (unit := canonical(word)) in TIME_UNITS_S]:
        return units[-1]
    plain = {*_WORDS_OF["time"].split(), *_PLAIN_TIME_WORDS}
    return "" if plain.issuperset(words) else "?"


def split_headings(headings: Sequence[str]) -> list[tuple[str, str]]:
    """The name and unit in `ax (g)`, `ax [m/s²]`, `ax/g` or `ax_m_s2`."""
    headings = [heading.strip() for heading in headings]
    # Beside `pier_f`, `pier_g` is a name.
    lettered = Counter(h[:-1] for h in {*headings} if re.search(r"[\s_][A-Za-z]$", h))
    return [(h, "") if lettered[h[:-1]] > 1 else _split_heading(h) for h in headings]


def _split_heading(heading: str) -> tuple[str, str]:
    if bracketed := _BRACKETED.fullmatch(heading):
        name, unit = bracketed.groups()
        return (name or heading, unit) if quantity_of_unit(unit) else (heading, "")
    for mark in re.finditer(r"[\s_/,]+(in )?", heading):
        name, unit = heading[: mark.start()], heading[mark.end() :]
        quantity = quantity_of_unit(unit)
        # A trailing letter is as often a label (`pier_N`, `sensor G`, `acc_V`) as a unit.
        is_letter = len(unit) == 1 or unit == "in"
        is_g = unit in "gG" and (_ACCELERATION.search(name) or (unit == "g" and mark[0] != " "))
        if name and quantity and (not is_letter or is_g or quantity == quantity_of_name(name)):
            return name, unit
    return heading, ""
