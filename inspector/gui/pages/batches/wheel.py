"""Keeps the mouse wheel from changing the settings that pass under the pointer while the panel scrolls."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget


def spare_from_wheel(*fields: QWidget) -> None:
    """Lets the wheel turn these fields only while they have the focus."""
    for field in fields:
        if isinstance(field, QComboBox | QSpinBox):
            field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            field.installEventFilter(_Guard(field))


class _Guard(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()  # It goes on to the panel.
            return True
        return False
