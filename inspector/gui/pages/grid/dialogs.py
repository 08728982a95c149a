"""These dialogs ask for a tag and for a note."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from inspector.gui.dialogs.base import Dialog
from inspector.gui.kit.flow import Flow
from inspector.gui.kit.widgets import STRETCH, button, column, label, row

_MOST_TAG_BUTTONS = 30
_WIDTH = 420


class TagDialog(Dialog):
    """This dialog asks for a new tag, and has a button to give or take each one that is in use."""

    def __init__(
        self, parent: QWidget, subject: str, total: int, counts: Mapping[str, int], apply: Callable[[str, bool], object]
    ) -> None:
        """`counts` says how many of the `total` samples have each tag. `apply` gets a tag and whether to give it."""
        super().__init__(parent, "Tag")
        self._apply = apply
        self.field = QLineEdit(placeholderText="A word or a few, such as night")
        self.field.setAccessibleName("Tag")
        self._accept = _main_button("Tag", lambda: self._finish(self.field.text().strip(), True))
        self._accept.setEnabled(False)
        self.field.textChanged.connect(lambda text: self._accept.setEnabled(bool(text.strip())))
        parts = [label(f"Tag {subject}", "heading", wrap=True), self.field]
        parts += self._offer("Or use", {tag: tag for tag, count in counts.items() if count < total}, True)
        held = {tag: tag if count == total else f"{tag} ({count:,})" for tag, count in counts.items() if count}
        parts += self._offer("Remove", {tag: f"{text}  ✕" for tag, text in held.items()}, False)
        choices = row(STRETCH, button("Cancel", self.reject), self._accept)
        self.present(column(*parts, choices, margin=18, spacing=10), _WIDTH)
        self.field.setFocus()

    def _offer(self, title: str, texts: Mapping[str, str], is_on: bool) -> list[QWidget]:
        verb = "Add" if is_on else "Remove"
        buttons = [
            button(text, partial(self._finish, tag, is_on), "finding", f"{verb} the tag {tag}")
            for tag, text in texts.items()
        ]
        if not buttons:
            return []
        return [label(title, "dim"), Flow(buttons[:_MOST_TAG_BUTTONS] if is_on else buttons)]

    def _finish(self, tag: str, is_on: bool) -> None:
        self.accept()
        self._apply(tag, is_on)


class NoteDialog(Dialog):
    def __init__(self, parent: QWidget, subject: str, note: str, noted: int, apply: Callable[[str], object]) -> None:
        """`note` is the one that all the samples have. `noted` counts the samples that have any."""
        super().__init__(parent, "Note")
        self._apply = apply
        self.field = QLineEdit(note, placeholderText="What is special or wrong here?")
        self.field.setAccessibleName("Note")
        parts = [label(f"Note on {subject}", "heading", wrap=True), self.field]
        save = _main_button("Save", lambda: self._finish(self.field.text().strip()))
        if noted and not note:  # The field cannot show these notes, so leaving it empty must not remove them.
            parts.append(label(f"Saving replaces the notes of {noted:,} of them.", "caution", wrap=True))
            save.setEnabled(False)
            self.field.textChanged.connect(lambda text: save.setEnabled(bool(text.strip())))
        removal = [button("Remove the note" if note else "Remove notes", partial(self._finish, ""))] if noted else []
        choices = row(*removal, STRETCH, button("Cancel", self.reject), save)
        self.present(column(*parts, choices, margin=18, spacing=10), _WIDTH)
        self.field.setFocus()
        self.field.selectAll()

    def _finish(self, note: str) -> None:
        self.accept()
        self._apply(note)


def _main_button(text: str, on_click: Callable[[], object]) -> QPushButton:
    widget = button(text, on_click, "primary")
    widget.setDefault(True)
    return widget
