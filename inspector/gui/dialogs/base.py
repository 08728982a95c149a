"""Questions to the user. The window's own dialogs never block the event loop."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QMenu, QWidget

from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import STRETCH, button, column, form, label, row


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self._window = parent.window()
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def present(self, layout: QLayout, width: int) -> None:
        self.setLayout(layout)
        self.setMinimumWidth(width := max(width, layout.minimumSize().width()))
        # Left to itself, Qt stops at two thirds of the screen and cuts wrapped text.
        height = layout.totalHeightForWidth(width) if layout.hasHeightForWidth() else layout.totalSizeHint().height()
        self.resize(width, min(height, self._window.height()))
        self.open()

    def present_large(self, layout: QLayout) -> None:
        """Opens the dialog at nearly the window's size, for pictures."""
        self.setLayout(layout)
        self.resize(self._window.size() * 0.9)
        self.open()


def withdraw_questions(parent: QWidget) -> None:
    """Closes the dialogs and menus that were opened on a state that is gone."""
    for widget in (*parent.findChildren(QDialog), *parent.findChildren(QMenu)):
        if widget.isVisible() and not isinstance(widget, QFileDialog):
            widget.close()


def ask(parent: QWidget, title: str, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """Asks a question with a button for each answer, of which the first is the default."""
    dialog = Dialog(parent, title)
    buttons = [button(text, dialog.accept) for text in answers]
    for widget, answer in zip(buttons, answers.values(), strict=True):
        widget.clicked.connect(lambda _=False, answer=answer: answer())
    buttons[0].setProperty("role", "primary")
    choices = row(STRETCH, button("Cancel", dialog.reject), *reversed(buttons))
    dialog.present(column(label(title, "heading"), label(question, wrap=True), choices, margin=18, spacing=12), 420)
    buttons[0].setDefault(True)
    buttons[0].setFocus()


def show_keys(parent: QWidget, actions: Actions) -> None:
    keys = [
        (
            action.shortcut().toString(QKeySequence.SequenceFormat.NativeText),
            action.text().partition(":")[0].rstrip("…"),
        )
        for action in actions.values()
        if not action.shortcut().isEmpty()
    ]
    third = -(-len(keys) // 3)
    lists = [form({key: label(text) for key, text in keys[at : at + third]}) for at in range(0, len(keys), third)]
    dialog = Dialog(parent, "Keyboard shortcuts")
    mouse = label(
        "On an image, the wheel zooms and a drag pans. A click selects a class, and Ctrl+click adds one.", "dim"
    )
    steps = label("On a step's card, Enter opens it, Alt and the arrows move it, and Del removes it.", "dim")
    hints = row(column(mouse, steps, spacing=2), STRETCH, button("Close", dialog.accept))
    dialog.present(column(row(*lists, spacing=32), hints, margin=18), 620)
