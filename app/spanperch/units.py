"""SI or US customary units, for what people read and type. Everything stored is SI."""

import math
import re
from dataclasses import dataclass

from spanperch_core.errors import InputError

_FOOT_M = 0.3048
_INCH_M = 0.0254
_POUND_KG = 0.45359237
_KIP_N = 1000 * _POUND_KG * 9.80665
_PRIMES = str.maketrans("\u2019\u2032\u201d\u2033", "''\"\"")
# Such as 9", 1/2" or 9 1/2".
_INCHES = r'(?:(\d+(?:\.\d+)?)[ -](?=\d+/))?(\d+(?:\.\d+)?)(?:/([1-9]\d*))?\s*"'
_FEET_AND_INCHES = re.compile(
    rf"""(?<![^\s+;])(?=\d)(?:(\d+(?:\.\d+)?)\s*')?(?:\s*-?\s*{_INCHES})?(?<=['"])(?![^\s+;,])"""
)


@dataclass(frozen=True)
class Unit:
    symbol: str
    size_si: float
    decimals: int
    reading_at_zero: float = 0.0

    def of(self, value_si: float) -> float:
        return value_si / self.size_si + self.reading_at_zero

    def to_si(self, value: float) -> float:
        return (value - self.reading_at_zero) * self.size_si

    def number(self, value_si: float) -> str:
        """Without a thousands separator, which half the world reads as a decimal point."""
        value = self.of(value_si)
        if 0 < abs(value) < 10**-self.decimals:
            return f"{value:.2g}"
        text = f"{value:.{self.decimals}f}"
        return text.rstrip("0").rstrip(".") if self.decimals else text

    def text(self, value_si: float) -> str:
        return f"{self.number(value_si)} {self.symbol}"

    def range_text(self, low_si: float, high_si: float) -> str:
        return f"{self.number(low_si)} to {self.text(high_si)}"


@dataclass(frozen=True)
class Units:
    name: str
    length: Unit
    section: Unit
    area: Unit
    inertia: Unit
    modulus: Unit
    density: Unit
    mass: Unit
    speed: Unit
    temperature: Unit
    mass_per_length: Unit
    mass_per_area: Unit
    rigidity: Unit
    deflection: Unit


SI = Units(
    "SI",
    length=Unit("m", 1, 2),
    section=Unit("m", 1, 3),
    area=Unit("m²", 1, 4),
    inertia=Unit("m⁴", 1, 6),
    modulus=Unit("GPa", 1e9, 1),
    density=Unit("kg/m³", 1, 0),
    mass=Unit("kg", 1, 0),
    speed=Unit("km/h", 1 / 3.6, 1),
    temperature=Unit("°C", 1, 1),
    mass_per_length=Unit("kg/m", 1, 0),
    mass_per_area=Unit("kg/m²", 1, 0),
    rigidity=Unit("MN·m²", 1e6, 0),
    deflection=Unit("mm", 1e-3, 2),
)
US = Units(
    "US",
    length=Unit("ft", _FOOT_M, 1),
    section=Unit("in", _INCH_M, 2),
    area=Unit("in²", _INCH_M**2, 1),
    inertia=Unit("in⁴", _INCH_M**4, 0),
    modulus=Unit("ksi", _KIP_N / _INCH_M**2, 0),
    density=Unit("lb/ft³", _POUND_KG / _FOOT_M**3, 1),
    mass=Unit("lb", _POUND_KG, 0),
    speed=Unit("mph", 5280 * _FOOT_M / 3600, 1),
    temperature=Unit("°F", 5 / 9, 1, 32),
    mass_per_length=Unit("lb/ft", _POUND_KG / _FOOT_M, 0),
    mass_per_area=Unit("lb/ft²", _POUND_KG / _FOOT_M**2, 1),
    rigidity=Unit("kip·ft²", _KIP_N * _FOOT_M**2, 0),
    deflection=Unit("in", _INCH_M, 3),
)
UNITS = {units.name: units for units in (SI, US)}


def minutes_text(duration_s: float) -> str:
    """Such as 4:05."""
    minutes, seconds = divmod(round(abs(duration_s)), 60)
    return f"{'-' if duration_s <= -0.5 else ''}{minutes}:{seconds:02d}"


def parse_numbers(name: str, text: str) -> tuple[float, ...]:
    """With spaces or + between them. A decimal comma is read where it can be nothing else."""
    numbers = []
    for word in (word.rstrip(",;") for word in re.sub(r"(?<![eE])\+", " ", text).split()):
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", word):
            plain, decimal = word.replace(",", ""), word.replace(",", ".")
            raise InputError(f"{name}: is {word} meant as {plain} or {decimal}? Type one of those")
        try:
            numbers.append(float(word.replace(",", ".")))
        except ValueError:
            raise InputError(f"{name}: {word!r} is not a number") from None
    if not numbers or not all(map(math.isfinite, numbers)):
        raise InputError(f"{name}: enter a number")
    return tuple(numbers)


def parse_measures(name: str, text: str, unit: Unit = SI.length) -> tuple[float, ...]:
    """In SI. Bare numbers are in `unit`; a length may also be in feet and inches, as 78'-9"."""

    def in_unit(match: re.Match[str]) -> str:
        feet, whole, inches, divisor = (float(each or 0) for each in match.groups())
        inches = whole + inches / (divisor or 1)
        if feet and inches >= 12:
            raise InputError(f"{name}: {match[0]} has 12 inches or more")
        return repr(round(unit.of(feet * _FOOT_M + inches * _INCH_M), 9))

    if unit in (SI.length, SI.section, US.length, US.section):
        text = _FEET_AND_INCHES.sub(in_unit, text.translate(_PRIMES).replace("''", '"'))
    return tuple(map(unit.to_si, parse_numbers(name, text)))


def parse_measure(name: str, text: str, unit: Unit = SI.length) -> float:
    return _only(name, parse_measures(name, text, unit))


def parse_number(name: str, text: str) -> float:
    return _only(name, parse_numbers(name, text))


def _only(name: str, numbers: tuple[float, ...]) -> float:
    if len(numbers) > 1:
        raise InputError(f"{name}: give one number, without spaces")
    return numbers[0]
