"""A verdict is a page's main answer, with the fixes that it offers."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFrame

from inspector.gui.kit.flow import Flow
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import button, column, label, restyle, show_text


class Verdict(QFrame):
    def __init__(self, reword: Callable[[object], str] = for_window) -> None:
        super().__init__()
        self._reword = reword
        self.title = label(role="title", wrap=True)
        self.error = label(role="failure", wrap=True)
        self.detail = label(role="dim", wrap=True)
        self._fixes = Flow()
        self.setLayout(column(self.title, self.error, self.detail, self._fixes, margin=16))

    def say(
        self,
        kind: str,
        title: object,
        detail: object = "",
        error: str = "",
        fixes: Mapping[str, Callable[[], object]] | None = None,
    ) -> None:
        restyle(self, "card", kind)
        self.title.setText(self._reword(title))
        show_text(self.error, error)
        show_text(self.detail, self._reword(detail))
        first = None if kind == "note" else "primary"  # All is well, so a fix is only an offer.
        buttons = [button(text, fix, None if at else first) for at, (text, fix) in enumerate((fixes or {}).items())]
        self._fixes.hold(buttons)
