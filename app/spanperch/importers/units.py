"""What a column's unit and name say about it."""

import re
import unicodedata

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
TIME_UNITS_S = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0}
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
    "time": "t time times timestamp timestamps ts datetime elapsed seconds millis micros zeit "
    "tiempo temps tempo",
    "spectral density": "psd asd fft spectrum frf",
    "frequency": "freq frequency frequencies",
    "strain": "strain microstrain",
    "displacement": "displacement disp deflection lvdt",
    "velocity": "velocity vel speed wind",
    "temperature": "temperature temp",
    "pressure": "pressure",
    "force": "force load",
    "rotation": "gyro gyr gyroscope tilt inclination angle",
    "magnetic field": "mag magnetometer",
    "humidity": "humidity",
    "voltage": "voltage battery",
}
_SPELLINGS = (
    # A superscript two or a micro sign saved in a legacy code page arrives as U+FFFD.
    (r"(?<=/s)\ufffd", "2"),
    (r"^(μ|\ufffd(?=[gsm])|micro(?=[gs]$|sec))", "u"),
    (r"^milli-?", "m"),
    (r"sec(ond)?s?", "s"),
    (r"(/s/s|/ss|[.·_]?s[-−]2|_s_?2|ps2)$", "/s2"),
    (r"^(mss|ms2)$", "m/s2"),
    (r"^(gs|g's|gn)$", "g"),
)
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


def quantity_of_name(name: str) -> str:
    words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    if len(name) > 1:
        words.discard("t")  # T1 is a sensor
    return next((quantity for quantity, known in _WORDS_OF.items() if words & {*known.split()}), "")


def split_heading(heading: str) -> tuple[str, str]:
    """The name and unit in `ax (g)`, `ax [m/s²]`, `ax/g` or `ax_m_s2`."""
    heading = heading.strip()
    if bracketed := _BRACKETED.fullmatch(heading):
        name, unit = bracketed.groups()
        return (name or heading, unit) if quantity_of_unit(unit) else (heading, "")
    for mark in re.finditer(r"[\s_/,]+(in )?", heading):
        name, unit = heading[: mark.start()], heading[mark.end() :]
        quantity = quantity_of_unit(unit)
        # A trailing letter is as often a label (`pier_N`, `sensor_C`, `acc_V`) as a unit.
        letter = len(unit) == 1 or unit == "in"
        if name and quantity and (not letter or unit in "gG" or quantity == quantity_of_name(name)):
            return name, unit
    return heading, ""
