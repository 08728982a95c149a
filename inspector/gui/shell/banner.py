"""The banner shows news and problems. It floats over the page, so that its coming and going moves nothing."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QFrame, QWidget

from inspector.gui.kit.flow import Flow
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, Growing, button, column, label, restyle, row

# The banner keeps clear of the pages' side panels, and of the buttons at their foot.
_LEFT, _RIGHT, _BELOW = 350, 410, 74
_NARROWEST, _WIDEST = 420, 760
_ROOM_FOR_TEXT = 300


class Banner(QFrame):
    def __init__(self, area: QWidget) -> None:
        """The area must not be a stack of pages, which raises each page that it shows."""
        super().__init__(area)
        self.setObjectName("banner")
        self.setAccessibleName("Message")
        self._area = area
        self._is_news = False
        self.message = label(wrap=True)
        self._sign = label("Problem", "error")
        self._beside, self._below = Flow(), Flow()
        dismiss = button("✕", self.hide, "flat", "Close this message")
        self.setLayout(
            column(
                row(
                    self._sign,
                    Growing(self.message),
                    column(STRETCH, self._beside, STRETCH, spacing=0),
                    dismiss,
                    spacing=10,
                ),
                self._below,
                margin=(14, 8, 8, 8),
            )
        )
        area.installEventFilter(self)
        self.hide()

    def inform(
        self, text: object, offers: Mapping[str, Callable[[], object]] | None = None, problem: bool = False
    ) -> None:
        self.message.setText(for_window(text))
        self._sign.setVisible(problem)
        self._is_news = not (problem or offers)
        buttons = [button(name, offer) for name, offer in (offers or {}).items()]
        fit_beside = sum(one.sizeHint().width() for one in buttons) <= self._width() - _ROOM_FOR_TEXT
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
        return min(max(self._area.width() - _LEFT - _RIGHT, _NARROWEST), _WIDEST)

    def _place(self) -> None:
        room, width = self._area.size(), self._width()
        height = min(self.heightForWidth(width), room.height() - _BELOW)
        left = (room.width() + _LEFT - _RIGHT - width) // 2
        self.setGeometry(max(0, left), room.height() - _BELOW - height, width, height)
