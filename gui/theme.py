"""The application's colors and fonts. They follow the system's light or dark scheme.

A widget selects a style in resources/style.qss with `set_role`. Custom painting code reads `get_colors()`
and connects to `get_notifier().changed`.
"""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

TEXT_PERCENTAGES = 85, 100, 115, 130, 150, 175, 200
SPACING = 8
MARGIN = 12

type Role = Literal["", "primary", "link", "field", "muted", "heading", "title", "error", "invalid", "card"]
"""Buttons take primary, link or field. Input fields take invalid, frames card, and labels the others."""


@dataclass(frozen=True)
class ThemeColors:
    """The colors of one theme. Each field is available as `$name` in resources/style.qss."""

    dark: bool
    window: str
    base: str
    alternate: str
    button: str
    hover: str
    border: str
    text: str
    muted: str
    disabled: str
    accent: str
    on_accent: str
    accent_tint: str
    warning: str
    warning_tint: str
    error: str
    error_tint: str
    series: tuple[str, ...]


# Okabe and Ito's colorblind-safe palette, with two more colors from Paul Tol's.
_SERIES_COLORS = (
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#d9c72e",
    "#8c8c8c",
    "#7b68c8",
    "#999933",
)

LIGHT = ThemeColors(
    dark=False,
    window="#f3f4f6",
    base="#ffffff",
    alternate="#f7f8fa",
    button="#ffffff",
    hover="#e9ecf0",
    border="#d0d5dc",
    text="#1c2128",
    muted="#59636e",
    disabled="#9aa3ad",
    accent="#0b66c3",
    on_accent="#ffffff",
    accent_tint="#dcebfa",
    warning="#b7791f",
    warning_tint="#fff6dd",
    error="#c62828",
    error_tint="#fdecec",
    series=("#0072b2", *_SERIES_COLORS),
)
DARK = ThemeColors(
    dark=True,
    window="#22252a",
    base="#191b1f",
    alternate="#1e2025",
    button="#2e3239",
    hover="#393e46",
    border="#414751",
    text="#e4e7eb",
    muted="#a0a9b4",
    disabled="#68707b",
    accent="#5aa9f5",
    on_accent="#0b1622",
    accent_tint="#203d5c",
    warning="#d9a43b",
    warning_tint="#3a311c",
    error="#ff8a80",
    error_tint="#422426",
    series=("#2f86c9", *_SERIES_COLORS),
)


class _ThemeNotifier(QObject):
    changed = Signal()
    text_size_changed = Signal()
    """Emitted after `changed`, when the widgets have their new font."""
    colors = LIGHT
    text_percentage = 100


@cache
def get_notifier() -> _ThemeNotifier:
    return _ThemeNotifier()


def get_colors() -> ThemeColors:
    return get_notifier().colors


def get_series_color(series_index: int) -> QColor:
    """Return the color of a chart series. After ten series the colors repeat, lighter and then darker."""
    repetition, color_index = divmod(series_index, len(get_colors().series))
    return QColor(get_colors().series[color_index]).lighter((100, 135, 70)[repetition % 3])


def get_monospace_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(QApplication.font().pointSizeF())
    return font


def get_text_percentage() -> int:
    return get_notifier().text_percentage


def scale_with_text(length: int) -> int:
    """Return `length`, which is in pixels at the normal text size, for the current text size."""
    return length * get_text_percentage() // 100


def set_text_percentage(percentage: int) -> None:
    """Scale all text to `percentage` of the system's size. Do nothing unless it is in TEXT_PERCENTAGES."""
    if percentage == get_text_percentage() or percentage not in TEXT_PERCENTAGES:
        return
    font = QApplication.font()
    font.setPointSizeF(round(font.pointSizeF() * percentage / get_text_percentage(), 4))
    QApplication.setFont(font)
    get_notifier().text_percentage = percentage
    apply_theme(dark=get_colors().dark)
    get_notifier().text_size_changed.emit()


def set_role(widget: QWidget, role: Role) -> None:
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def load_icon(name: str) -> QIcon:
    return QIcon(str(_get_resource_directory() / "icons" / f"{name}.svg"))


def follow_system_theme(app: QApplication) -> None:
    """Apply the theme that matches the system's color scheme, now and whenever the scheme changes."""
    system_is_dark = app.palette().window().color().lightness() < 128
    app.setStyle("Fusion")

    def apply_scheme(scheme: Qt.ColorScheme) -> None:
        is_unknown = scheme == Qt.ColorScheme.Unknown
        apply_theme(dark=system_is_dark if is_unknown else scheme == Qt.ColorScheme.Dark)

    app.styleHints().colorSchemeChanged.connect(apply_scheme)
    apply_scheme(app.styleHints().colorScheme())


def apply_theme(*, dark: bool) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    get_notifier().colors = colors = DARK if dark else LIGHT
    app.setPalette(_build_palette(colors))
    point_size = app.font().pointSizeF()
    style_sheet = Template((_get_resource_directory() / "style.qss").read_text(encoding="utf-8"))
    icon_directory = (_get_resource_directory() / "icons").as_posix()
    app.setStyleSheet(
        style_sheet.substitute(asdict(colors), icons=icon_directory, title_size=f"{2 * point_size:.0f}pt")
    )
    get_notifier().changed.emit()


def _get_resource_directory() -> Path:
    return Path(str(files("assoclab.resources")))


def _build_palette(colors: ThemeColors) -> QPalette:
    color_role = QPalette.ColorRole
    palette = QPalette(QColor(colors.button), QColor(colors.window))
    text_roles = (
        color_role.WindowText,
        color_role.Text,
        color_role.ButtonText,
        color_role.ToolTipText,
        color_role.HighlightedText,
    )
    for color, roles in (
        (colors.text, text_roles),
        (colors.base, (color_role.Base, color_role.ToolTipBase)),
        (colors.alternate, (color_role.AlternateBase,)),
        (colors.accent_tint, (color_role.Highlight,)),
        (colors.accent, (color_role.Accent, color_role.Link, color_role.LinkVisited)),
        (colors.muted, (color_role.PlaceholderText,)),
        (colors.border, (color_role.Mid,)),
    ):
        for role in roles:
            palette.setColor(role, QColor(color))
    for role in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colors.disabled))
    return palette
