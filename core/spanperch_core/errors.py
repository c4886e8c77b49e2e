"""The one error that users are meant to see, in the words of the terminal and the window."""

import os
from collections.abc import Iterable
from pathlib import Path
from string.templatelib import Interpolation, Template
from typing import Self


class InputError(ValueError):
    """Bad input. The message names the cause, and the file where there is one."""


class Phrase(str):
    """Words that name a command or an option, with those that name the window's control for it."""

    in_window: str

    def __new__(cls, words: str, in_window: str = "") -> Self:
        made = super().__new__(cls, words)
        made.in_window = in_window
        return made


def in_window(message: object) -> str:
    """A message, or an error's, as the window says it."""
    message = message.args[0] if isinstance(message, InputError) else message
    return message.in_window if isinstance(message, Phrase) else str(message)


def phrase(template: Template) -> Phrase:
    """Like an f-string, but it keeps both wordings of its parts."""

    def part(each: str | Interpolation[object]) -> object:
        if isinstance(each, str):
            return each
        return format(each.value, each.format_spec) if each.format_spec else each.value

    return joined("", map(part, template))


def joined(separator: str, parts: Iterable[object]) -> Phrase:
    parts = list(parts)
    return Phrase(separator.join(map(str, parts)), separator.join(map(in_window, parts)))


def require_between(name: str, value: float, low: float, high: float, unit: str = "") -> None:
    """Refuse a value outside [low, high]. NaN is outside every range."""
    if not low <= value <= high:
        suffix = f" {unit}" if unit else ""
        raise InputError(f"{name} must be from {low:g} to {high:g}{suffix}, not {value:g}")


def cause_of(error: InputError, path: Path) -> str:
    """Without this file's or its folder's name, since a report goes to other people."""
    return str(error).removeprefix(f"{path}: ").removeprefix(f"{path.parent}{os.sep}")
