"""The banner shows news and problems, and its coming and going moves nothing.

News that fits lies in the free part of the menu bar, where it covers nothing. All else floats over the page.
"""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QMargins, QObject, QRect
from PySide6.QtWidgets import QFrame, QMainWindow

from inspector.gui.kit.flow import Flow
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, Growing, button, column, label, restyle, row

# The banner keeps clear of the pages' side panels, and of the buttons at their foot.
_LEFT, _RIGHT, _BELOW = 350, 410, 104
_NARROWEST, _WIDEST = 420, 760
_ROOM_FOR_TEXT = 300
_MARGINS, _LINE_MARGINS = QMargins(14, 8, 8, 8), QMargins(10, 0, 4, 0)
_LINK_EXTRAS = 20
_LINE_EXTRAS = 70  # The margins, the gaps and the closing button take this width.


class Banner(QFrame):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setObjectName("banner")
        self.setAccessibleName("Message")
        self._window = window
        self._line_width: int | None = None
        """The message takes this width in one line. A problem has None, since it should be in the way."""
        self._is_news = False
        self.message = label(wrap=True)
        self._sign = label("Problem", "error")
        self._beside, self._below = Flow(), Flow()
        dismiss = button("✕", self.hide, "flat", "Close this message")
        offers = column(STRETCH, self._beside, STRETCH, spacing=0)
        self._column = column(row(self._sign, Growing(self.message), offers, dismiss, spacing=10), self._below)
        self.setLayout(self._column)
        window.installEventFilter(self)
        self.hide()

    def inform(
        self,
        text: object,
        offers: Mapping[str, Callable[[], object]] | None = None,
        problem: bool = False,
        passing: bool = False,
    ) -> None:
        """Shows a message. One with offers stays until it is closed, unless it is `passing`."""
        self.message.setText(for_window(text))
        self._sign.setVisible(problem)
        self._is_news = passing or not (problem or offers)
        offers, metrics = offers or {}, self.message.fontMetrics()
        width = metrics.size(0, self.message.text()).width() + _LINE_EXTRAS
        width += sum(metrics.horizontalAdvance(name) + _LINK_EXTRAS for name in offers)
        self._line_width = None if problem or "\n" in self.message.text() else width
        is_line = self._line() is not None
        buttons = [button(name, offer, "link" if is_line else None) for name, offer in offers.items()]
        fit_beside = is_line or sum(one.sizeHint().width() for one in buttons) <= self._width() - _ROOM_FOR_TEXT
        self._beside.hold(buttons if fit_beside else ())
        self._below.hold(() if fit_beside else buttons)
        restyle(self, "problem", problem)
        self.show()
        self.raise_()
        self._place()

    def warn(self, text: object) -> None:
        self.inform(text, problem=True)

    def hide_news(self) -> None:
        """Frees the page once the user moves on. A problem or an offer stays until it is closed."""
        if self._is_news:
            self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _width(self) -> int:
        return min(max(self._window.width() - _LEFT - _RIGHT, _NARROWEST), _WIDEST)

    def _line(self) -> QRect | None:
        """Returns the message's place in the menu bar, if it fits there."""
        menus = self._window.menuBar()
        if self._line_width is None or menus.isNativeMenuBar():
            return None
        place = menus.geometry().adjusted(0, 1, -4, 0)
        place.setLeft(place.right() - self._line_width)
        return place if place.left() > menus.actionGeometry(menus.actions()[-1]).right() else None

    def _place(self) -> None:
        line = self._line()
        self._column.setContentsMargins(_LINE_MARGINS if line else _MARGINS)
        if line:
            self.setGeometry(line)
            return
        room, width = self._window.size(), self._width()
        height = min(self.heightForWidth(width), room.height() - _BELOW)
        left = (room.width() + _LEFT - _RIGHT - width) // 2
        self.setGeometry(max(0, left), room.height() - _BELOW - height, width, height)
