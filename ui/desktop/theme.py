"""The one theme: colours, type sizes and fonts. A test holds each pair of colours to WCAG AA."""

from functools import cache
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from core import RESOURCES

COLOURS = {
    "ink": "#17252a",
    "muted": "#4d5d63",
    "hint": "#66767c",
    "faint": "#7d8b90",
    "paper": "#ffffff",
    "page": "#f1f4f5",
    "hairline": "#d9e0e2",
    "outline": "#7c8c92",
    "brand": "#0f5c63",
    "brand_dark": "#0a4349",
    "brand_tint": "#e2f0f1",
    "selected": "#cfe6e8",
    "focus": "#1565d8",
    "urgent": "#b3261e",
    "urgent_tint": "#fce9e7",
    "semi": "#7a4b00",
    "semi_fill": "#f6c04e",
    "semi_tint": "#fdf2d8",
    "routine": "#1d6b3c",
    "routine_tint": "#e3f3e8",
}
_SIZES = {"small": 12, "box": 13, "heading": 14, "title": 19, "figure": 24}
_BODY = 13
_FONTS = RESOURCES / "fonts"
_OWN_FONTS = ("NotoSans-Regular.ttf", "NotoSans-Bold.ttf")


def colour(name: str) -> QColor:
    return QColor(COLOURS[name])


def scaled(pixels: float) -> int:
    """A length that grows with the text size."""
    return round(pixels * max(QApplication.font().pixelSize(), _BODY) / _BODY)


def apply_theme(app: QApplication, text_percent: int = 100) -> None:
    for name in _OWN_FONTS:
        _add_font(name)
    app.setStyle("Fusion")
    font = QFont("Noto Sans")
    font.setPixelSize(round(_BODY * text_percent / 100))
    app.setFont(font)
    palette = QPalette(colour("paper"), colour("page"))
    roles = QPalette.ColorRole
    for role, name in (
        (roles.Base, "paper"),
        (roles.Text, "ink"),
        (roles.WindowText, "ink"),
        (roles.ButtonText, "ink"),
        (roles.Highlight, "brand"),
        (roles.HighlightedText, "paper"),
        (roles.Link, "brand"),
    ):
        palette.setColor(role, colour(name))
    app.setPalette(palette)
    sizes = {name: f"{scaled(size)}px" for name, size in _SIZES.items()}
    sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(COLOURS | sizes, icons=(RESOURCES / "icons").as_posix()))


def add_script_fonts() -> None:
    """So that a name shows in any script, whatever fonts the PC has."""
    for file in sorted(_FONTS.glob("*.ttf")):
        _add_font(file.name)


@cache
def _add_font(name: str) -> None:
    QFontDatabase.addApplicationFont(str(_FONTS / name))


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()
