"""The one error that users are meant to see, and the range check that raises it."""


class InputError(ValueError):
    """Bad input. The message names the cause, and the file where there is one."""


def require_between(name: str, value: float, low: float, high: float, unit: str = "") -> None:
    """Refuse a value outside [low, high]. NaN is outside every range."""
    if not low <= value <= high:
        suffix = f" {unit}" if unit else ""
        raise InputError(f"{name} must be from {low:g} to {high:g}{suffix}, not {value:g}")
