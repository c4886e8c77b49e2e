"""The light, dark and sunlight themes.

Widgets are coloured by the style sheet, through their `role` and `tone` properties. A widget that
paints itself reads `current_theme()`; one that keeps colours connects a method to `themes.changed`.
"""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

type Tone = Literal["neutral", "good", "warning", "danger"]
ICONS = Path(__file__).with_name("icons")


@dataclass(frozen=True)
class Theme:
    """Good is blue-green, danger vermilion and warning yellow-brown, after Okabe and Ito.

    Each reads as text on `surface` and on its own wash. None is ever the only sign of a state.
    """

    name: str
    window: str
    surface: str
    text: str
    muted: str
    line: str
    grid: str
    concrete: str
    accent: str
    on_accent: str
    good: str
    warning: str
    danger: str
    series: tuple[str, ...]

    def colour(self, tone: Tone) -> str:
        return self.accent if tone == "neutral" else str(getattr(self, tone))

    def wash(self, colour: str, share: float = 0.11) -> str:
        """An opaque tint of the surface, to lie behind text of that colour."""
        top, under = QColor(colour), QColor(self.surface)
        parts = ((part(top), part(under)) for part in (QColor.red, QColor.green, QColor.blue))
        red, green, blue = (round(u + share * (t - u)) for t, u in parts)
        return QColor(red, green, blue).name()

    def series_colour(self, index: int) -> str:
        return self.series[index % len(self.series)]


# fmt: off
LIGHT = Theme(
    "light", window="#eef1f5", surface="#ffffff", text="#17212b", muted="#52606d", line="#c3ccd6",
    grid="#e6eaef", concrete="#d5dae0", accent="#0b5cad", on_accent="#ffffff",
    good="#00695f", warning="#7d5f00", danger="#b3300b",
    series=("#0072b2", "#a86400", "#00805e", "#a8497f", "#4a5568", "#1f7a99"),
)
DARK = Theme(
    "dark", window="#11161c", surface="#1b232c", text="#e9eef3", muted="#a3b0bd", line="#3d4a58",
    grid="#29333e", concrete="#4a5663", accent="#6cb8f0", on_accent="#0a1620",
    good="#4fd6c0", warning="#f0e442", danger="#ff8f66",
    series=("#56b4e9", "#e69f00", "#2fcf9f", "#e39bc4", "#c5ced8", "#f0e442"),
)
SUNLIGHT = Theme(
    "sunlight", window="#ffffff", surface="#ffffff", text="#000000", muted="#1c1c1c",
    line="#000000", grid="#c8c8c8", concrete="#d9d9d9", accent="#002f87", on_accent="#ffffff",
    good="#004a43", warning="#544000", danger="#8f1d00",
    series=("#002f87", "#7a3d00", "#004a43", "#701a52", "#000000", "#00507a"),
)
# fmt: on
THEMES = {theme.name: theme for theme in (LIGHT, DARK, SUNLIGHT)}


def series_of(sensor: str, index: int) -> int:
    """A numbered drone keeps its colour in every view, whichever others are there."""
    return (int(sensor[-9:]) - 1 if sensor.isdecimal() else index) % len(LIGHT.series)


class _Themes(QObject):
    changed = Signal()
    current = LIGHT


themes = _Themes()


def current_theme() -> Theme:
    return themes.current


def apply_theme(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if not application.styleSheet():
        application.setStyle("Fusion")
    elif theme is themes.current:
        return
    themes.current = theme
    # Qt restyles a sheet that replaces another once for each ancestor of each widget.
    application.setStyleSheet("")
    application.setPalette(_palette(theme))
    application.setStyleSheet(_style_sheet(theme))
    themes.changed.emit()


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (theme.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (theme.surface, (role.Base, role.ToolTipBase)),
        (theme.window, (role.AlternateBase,)),
        (theme.accent, (role.Highlight, role.Link)),
        (theme.on_accent, (role.HighlightedText,)),
        (theme.wash(theme.muted, 0.7), (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    return palette


def _style_sheet(theme: Theme) -> str:
    values = asdict(theme)
    washes = {f"{n}_wash": theme.wash(values[n]) for n in ("accent", "good", "warning", "danger")}
    sheet = Template(Path(__file__).with_name("style.qss").read_text(encoding="utf-8"))
    return sheet.substitute(
        values | washes,
        icons=ICONS.as_posix(),
        weight=600 if theme is SUNLIGHT else 400,
        disabled=theme.wash(theme.muted, 0.55),
    )
