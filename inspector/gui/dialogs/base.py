"""Questions to the user. The window's own dialogs never block the event loop."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QMenu, QWidget

from inspector.gui.kit.actions import CORRECTING_ACTIONS, Actions
from inspector.gui.kit.widgets import STRETCH, add_row, button, column, form, label, row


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


def ask(parent: QWidget, title: str, question: str, answers: Mapping[str, Callable[[], object]]) -> Dialog:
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
    return dialog


def show_keys(parent: QWidget, actions: Actions) -> None:
    def listed(names: Sequence[str]) -> QLayout:
        layout = form({})
        layout.setVerticalSpacing(3)
        for name in names:
            keys = actions.keys_of[name][: 2 if name in CORRECTING_ACTIONS else 1]
            spelled = ", ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys)
            add_row(layout, spelled, label(actions[name].text().partition(":")[0].rstrip("…")))
        return layout

    names = [name for name, keys in actions.keys_of.items() if keys and name not in CORRECTING_ACTIONS]
    third = -(-len(names) // 3)
    lists = [listed(names[at : at + third]) for at in range(0, len(names), third)]
    lists.append(column(label("While correcting", "strong"), listed(CORRECTING_ACTIONS), STRETCH, spacing=3))
    dialog = Dialog(parent, "Keyboard shortcuts")
    mouse = label(
        "On an image, the wheel zooms and a drag pans. A click selects a class, and Ctrl+click adds one.", "dim"
    )
    steps = label("On a step's card, Enter opens it, Alt and the arrows move it, and Del removes it.", "dim")
    panes = label("While correcting, the middle button pans, and Alt with 1 to 6 arranges the panes.", "dim")
    hints = row(column(mouse, panes, steps, spacing=2), STRETCH, button("Close", dialog.accept))
    dialog.present(column(row(*lists, spacing=24), hints, margin=18), 620)
