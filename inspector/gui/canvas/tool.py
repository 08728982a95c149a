"""A tool takes over a pane's left and right button. The wheel and the middle button stay the pane's."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QTransform
from PySide6.QtWidgets import QWidget


class Tool:
    """Its positions are in the viewport's image."""

    buttons = Qt.MouseButton.LeftButton
    """Where the right button is among them, the pane has no context menu."""

    def press(self, pane: QWidget, position: QPointF, is_secondary: bool) -> None:
        """The right button and Shift make a press secondary."""

    def double_click(self, pane: QWidget, position: QPointF, is_secondary: bool) -> None:
        self.press(pane, position, is_secondary)

    def drag(self, position: QPointF) -> None:
        """The tool has the panes repainted itself, around the pointer too."""

    def release(self, position: QPointF) -> None:
        """Ends what `press` began."""

    def hover(self) -> None:
        """The pointer has moved with no button down."""

    @property
    def reach(self) -> float:
        """Returns how far the tool draws around the pointer."""
        return 0

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        """Draws over a pane, in the screen's coordinates."""
