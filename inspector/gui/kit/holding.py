"""A held switch is on for as long as its key is down. Its button and its menu entry toggle it as usual."""

from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtGui import QAction, QKeyEvent


class HeldSwitch(QObject):
    def __init__(self, action: QAction) -> None:
        super().__init__(action)
        self._action = action
        action.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The release goes to whichever widget has the focus, so all are watched while the key is down."""
        application, kind = QCoreApplication.instance(), event.type()
        if application and watched is self._action and kind == QEvent.Type.Shortcut:
            application.installEventFilter(self)
            self._action.setChecked(True)
            return True
        is_release = isinstance(event, QKeyEvent) and kind == QEvent.Type.KeyRelease and self._ends_hold(event)
        if application and (is_release or kind == QEvent.Type.WindowDeactivate):
            application.removeEventFilter(self)
            self._action.setChecked(False)
        return False

    def _ends_hold(self, event: QKeyEvent) -> bool:
        return not event.isAutoRepeat() and event.key() == self._action.shortcut()[0].key()  # type: ignore[index]
