"""SI or US customary units, for what people read and type. Everything stored is SI."""

import math
import re
from dataclasses import dataclass

from spanperch_core.errors import InputError

_FOOT_M = 0.3048
_INCH_M = 0.0254
_POUND_KG = 0.45359237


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
)
US = Units(
    "US",
    length=Unit("ft", _FOOT_M, 1),
    section=Unit("in", _INCH_M, 2),
    area=Unit("in²", _INCH_M**2, 1),
    inertia=Unit("in⁴", _INCH_M**4, 0),
    modulus=Unit("ksi", 1000 * _POUND_KG * 9.80665 / _INCH_M**2, 0),
    density=Unit("lb/ft³", _POUND_KG / _FOOT_M**3, 1),
    mass=Unit("lb", _POUND_KG, 0),
    speed=Unit("mph", 5280 * _FOOT_M / 3600, 1),
    temperature=Unit("°F", 5 / 9, 1, 32),
)
UNITS = {units.name: units for units in (SI, US)}


def minutes_text(duration_s: float) -> str:
    """Such as 4:05."""
    minutes, seconds = divmod(round(abs(duration_s)), 60)
    return f"{'-' if duration_s <= -0.5 else ''}{minutes}:{seconds:02d}"


def parse_numbers(name: str, text: str) -> tuple[float, ...]:
    """Numbers with spaces between them. A decimal comma is read where it can be nothing else."""
    numbers = []
    for word in (word.rstrip(",;") for word in text.split()):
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


def parse_number(name: str, text: str) -> float:
    number, *more = parse_numbers(name, text)
    if more:
        raise InputError(f"{name}: give one number, without spaces")
    return number
