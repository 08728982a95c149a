"""The export's settings."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from inspector.exporting.settings import LONGEST_SIDE
from inspector.gui.widgets import Choice, button, column, form, label, row, show_number, spin_box
from inspector.gui.workspace import Workspace
from inspector.storage import absolute, unused_name

_FITS = {"pad": "scale to fit, then pad", "stretch": "stretch", "crop": "scale to cover, then crop"}


class SettingsForm(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.choices = {
            name: Choice(title, options, partial(self._set, name))
            for name, title, options in (
                ("masks_only", "Write", {False: "images and masks", True: "masks only"}),
                ("fit", "Fit", _FITS),
                ("mask_fill", "Pad masks", {}),
                (
                    "unmapped",
                    "No class",
                    {"error": "refuse to export", "ignore": "write as ignored", "repair": "repair the noise"},
                ),
                ("ignore_doubtful", "In doubt", {False: "take the best class", True: "write as ignored"}),
            )
        }
        self.sizing = Choice("Size", {False: "as they are", True: "fixed"}, self._set_fixed)
        self.height_box = spin_box("Height", 1, LONGEST_SIDE, self._set_size)
        self.width_box = spin_box("Width", 1, LONGEST_SIDE, self._set_size)
        self._skip_broken = QCheckBox("Leave out broken samples")
        self._skip_broken.clicked.connect(partial(self._set, "skip_broken"))
        self.out = QLineEdit()
        self.out.setAccessibleName("Output folder")
        self.out.textEdited.connect(self._set_out)
        choices = {choice.accessibleName(): choice for choice in self.choices.values()}
        sizes = {"Size": self.sizing, "Height": self.height_box, "Width": self.width_box}
        self._form = form({"Write": choices.pop("Write"), **sizes, **choices})
        destination = column(label("To a new folder", "heading"), row(self.out, button("Browse…", self._browse)))
        self.setLayout(
            column(column(label("Export", "heading"), self._form, self._skip_broken), destination, spacing=18)
        )

    @property
    def destination(self) -> str:
        workspace = self._workspace
        return workspace.project.out or str(unused_name(Path.home() / f"{workspace.dataset.name}-export"))

    def refresh(self) -> None:
        workspace, settings = self._workspace, self._workspace.project.export
        fills = {None: f"with ignore ({workspace.palette.ignore_index})", 0: "with class 0"}
        self.choices["mask_fill"].set_options(
            fills | ({settings.mask_fill: f"with {settings.mask_fill}"} if settings.mask_fill else {})
        )
        for name, choice in self.choices.items():
            choice.show_value(getattr(settings, name))
        self.sizing.show_value(settings.size is not None)
        for box, side in zip((self.height_box, self.width_box), settings.size or (), strict=False):
            show_number(box, side)
        for field in (self.height_box, self.width_box, self.choices["fit"]):
            self._form.setRowVisible(field, settings.size is not None)
        self._form.setRowVisible(self.choices["mask_fill"], settings.size is not None and settings.fit == "pad")
        self._form.setRowVisible(self.choices["ignore_doubtful"], settings.unmapped == "repair")
        self._skip_broken.setChecked(settings.skip_broken)
        is_typed = self.out.hasFocus() and _folder(self.out.text()) == workspace.project.out
        if not is_typed and self.out.text() != self.destination:
            self.out.setText(self.destination)

    def _set(self, name: str, value: Any) -> None:
        settings = replace(self._workspace.project.export, **{name: value})
        self._workspace.edit(f"Set export {name.replace('_', ' ')}", typing=True, export=settings)

    def _set_fixed(self, fixed: bool) -> None:
        usual = next(iter(self._workspace.scan.sizes), (512, 512))
        self._set("size", tuple(min(side, LONGEST_SIDE) for side in usual) if fixed else None)

    def _set_size(self, _: int) -> None:
        self._set("size", (self.height_box.value(), self.width_box.value()))

    def _set_out(self, text: str) -> None:
        self._workspace.edit("Set export folder", typing=True, out=_folder(text))

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Export to", str(Path(self.destination).parent)):
            folder = Path(chosen)
            self._set_out(
                str(unused_name(folder / f"{self._workspace.dataset.name}-export") if any(folder.iterdir()) else folder)
            )


def _folder(text: str) -> str | None:
    return absolute(text.strip()) if text.strip() else None
