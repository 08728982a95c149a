"""The light and the dark theme come from one table of colors. Class colors are never themed."""

from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from inspector.storage import resource

# Each token's dark and light color.
_TOKENS = {
    "canvas": ("#0f1013", "#dfe2e8"),
    "page": ("#17181d", "#f6f7f9"),
    "panel": ("#1e2128", "#eceef2"),
    "card": ("#282b34", "#ffffff"),
    "line": ("#383d49", "#ccd1da"),
    "text": ("#e4e7ed", "#1b1f27"),
    "dim": ("#9aa2b2", "#596273"),
    "faint": ("#667082", "#98a0ae"),
    "accent": ("#3574e2", "#2563d4"),
    "link": ("#62a0ff", "#1d5bc7"),
    "selected": ("#2a3b5a", "#d3e2fb"),
    "error": ("#ff7a80", "#c4262e"),
    "errorTint": ("#4a2329", "#fbdcdd"),
    "warning": ("#f2b64a", "#946200"),
    "good": ("#3f9d6c", "#2c8a58"),
    "bar": ("#7d8aa5", "#7c8aa6"),
}
_ROLES = {
    QPalette.ColorRole.Window: "panel",
    QPalette.ColorRole.WindowText: "text",
    QPalette.ColorRole.Base: "page",
    QPalette.ColorRole.Text: "text",
    QPalette.ColorRole.Button: "card",
    QPalette.ColorRole.ButtonText: "text",
    QPalette.ColorRole.Highlight: "accent",
    QPalette.ColorRole.Accent: "accent",
    QPalette.ColorRole.PlaceholderText: "faint",
}
_DARK_PROPERTY = "inspectorIsDark"


def color(token: str) -> QColor:
    application = QApplication.instance()
    return QColor(_TOKENS[token][0 if application and application.property(_DARK_PROPERTY) else 1])


def apply_theme(application: QApplication, dark: bool | None = None) -> None:
    apply_basics(application, dark)
    apply_style_sheet(application)


def apply_basics(application: QApplication, dark: bool | None = None) -> None:
    """Sets style, font and colors. By default it follows the system, and is dark where the system does not say."""
    if dark is None:
        dark = application.styleHints().colorScheme() != Qt.ColorScheme.Light
    application.setProperty(_DARK_PROPERTY, dark)
    application.setStyle("Fusion")
    font = application.font()
    font.setPixelSize(13)
    application.setFont(font)
    palette = QPalette(color("card"), color("panel"))
    for role, token in _ROLES.items():
        palette.setColor(role, color(token))
    application.setPalette(palette)


def apply_style_sheet(application: QApplication) -> None:
    application.setStyleSheet(
        Template(resource("style.qss").read_text("utf-8")).substitute(
            {token: color(token).name() for token in _TOKENS},
            mono=QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family(),
            chevron=resource("chevron.svg").as_posix(),
            tick=resource("tick.svg").as_posix(),
        )
    )
