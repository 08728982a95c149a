"""The destination is the folder that the window exports to."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from inspector.gui.kit.flow import Flow
from inspector.gui.kit.widgets import button, column, label, row, show_text
from inspector.gui.state.workspace import Workspace
from inspector.storage import absolute, unused_name


class Destination(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.field = QLineEdit()
        self.field.setAccessibleName("Output folder")
        self.field.textEdited.connect(self._set)
        self._caution, self._fixes = label(role="caution", wrap=True), Flow()
        folder = row(self.field, button("Browse…", self._browse))
        self.setLayout(column(label("To a new folder", "heading"), self._caution, self._fixes, folder))
        self.warn("")

    @property
    def path(self) -> Path:
        out = self._workspace.project.out
        return Path(out) if out else self._new_folder_in(Path.home())

    def refresh(self) -> None:
        is_typed = self.field.hasFocus() and _folder(self.field.text()) == self._workspace.project.out
        if not is_typed and self.field.text() != str(self.path):
            self.field.setText(str(self.path))

    def warn(self, text: str, fixes: Mapping[str, Callable[[], object]] | None = None) -> None:
        """Says what is wrong with the folder, above the field so that it stays put. An empty text takes that back."""
        if text != self._caution.text() or not text:
            show_text(self._caution, text)
            self._fixes.hold([button(title, fix) for title, fix in (fixes or {}).items()])

    def move_on(self, taken: Path) -> None:
        self._set(str(unused_name(taken)))

    def _new_folder_in(self, parent: Path) -> Path:
        return unused_name(parent / f"{self._workspace.dataset.name}-export")

    def _set(self, text: str) -> None:
        """Stores the folder. That is no undo step, so undoing a setting never sends an export elsewhere."""
        self._workspace.set(None, {"out": _folder(text)})

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Export to", str(self.path.parent)):
            folder = Path(chosen)
            self._set(str(self._new_folder_in(folder) if any(folder.iterdir()) else folder))


def _folder(text: str) -> str | None:
    return absolute(text.strip()) if text.strip() else None
