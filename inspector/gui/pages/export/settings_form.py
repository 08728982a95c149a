"""Shows and edits the export's settings."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from inspector.dataset import Kind
from inspector.exporting.layouts import LAYOUTS, layouts_for
from inspector.exporting.planning.subset import SubsetCounts
from inspector.exporting.settings import LONGEST_SIDE, ExportSettings
from inspector.exporting.sizing import snug_size
from inspector.gui.kit.fields import Fields
from inspector.gui.kit.widgets import column, framed, label, row, show_number, spin_box
from inspector.gui.pages.export.split_form import SplitForm
from inspector.gui.state.derived import Derived
from inspector.gui.state.workspace import Workspace

_FITS = {
    "pad": "scale to fit, then pad",
    "stretch": "stretch",
    "crop": "scale to cover, then crop",
    "tile": "cut into tiles",
}
_SAMPLINGS = {"nearest": "by the nearest pixel", "majority": "by majority"}
_CORRECTED = "corrected"
_CORRECTIONS = ("channels", "depth")


class SettingsForm(QWidget):
    def __init__(self, workspace: Workspace, subset: Derived[SubsetCounts]) -> None:
        super().__init__()
        self._workspace, self._subset = workspace, subset
        self.height_box = spin_box("Height", 1, LONGEST_SIDE, self._set_sides)
        self.width_box = spin_box("Width", 1, LONGEST_SIDE, self._set_sides)
        self.height_box.setSuffix(" high")
        self.width_box.setSuffix(" wide")
        self._sections = {title: Fields(self._set) for title in ("Files", "Size", "Labels and images")}
        files, size, content = self._sections.values()
        files.choice("masks_only", "Write", hint="What the export holds. Corrected masks alone are for copying back")
        files.choice("layout", "Layout", hint="Where the files go, as a framework expects them")
        files.choice("objects", "Objects", hint="What one object is")
        size.choice("sizing", "Size")
        size.add("sides", "", framed(row(self.height_box, self.width_box)))
        size.choice("fit", "Fit", _FITS)
        size.number("overlap", "Overlap", 0, LONGEST_SIDE, "The pixels that neighboring tiles share")
        size.switch("drop_empty", "Leave out empty tiles", "Those with no box, or only background and ignored pixels")
        size.choice("mask_sampling", "Scale masks", _SAMPLINGS, "Which label a pixel gets when a mask is scaled")
        size.choice("mask_fill", "Pad masks")
        unmapped = {"error": "stop the export", "ignore": "write as ignored", "repair": "repair the noise"}
        content.choice(
            "unmapped", "Pixels without\na class", unmapped, "What to do with mask values that are in no class"
        )
        content.choice(
            "ignore_doubtful",
            "In doubt",
            {False: "take the best class", True: "write as ignored"},
            "For repaired pixels that could belong to several classes",
        )
        content.choice(
            "channels",
            "Channels",
            {None: "as they are", "RGB": "RGB", "gray": "gray"},
            "A mix of gray and color images becomes RGB",
        )
        content.choice("depth", "Depth", {None: "keep the values", "uint8": "8 bits", "uint16": "16 bits"})
        content.switch(
            "skip_broken", "Leave out broken samples", "Those that are unreadable, or whose files do not fit together"
        )
        self.splits = SplitForm(workspace)
        self.choices = files.choices | self.splits.choices | size.choices | content.choices
        parts = {"Files": files, "Splits": self.splits} | self._sections
        headings = {title: label(title, "heading") for title in parts}
        self._for_all_samples = (self.splits, size, *(own for title, own in headings.items() if title != "Files"))
        sections = (column(headings[title], fields, spacing=6) for title, fields in parts.items())
        self.setLayout(column(*sections, spacing=14))
        self._smallest = Derived(
            workspace,
            "smallest size",
            lambda now: (now.labeling, now.project.export, now.project.marks.tags),
            lambda now, work: now.suggested_size("smallest", work),
            "Trying sizes",
        )
        self._smallest.changed.connect(self._take_smallest)

    def refresh(self) -> None:
        project, has_masks = self._workspace.project, self._workspace.dataset.has_masks
        settings = project.export
        sizing = settings.size and ("auto" if settings.size == self._snug_size(settings.fit) else "own")
        has_objects = bool(LAYOUTS[settings.layout].objects)
        shown: dict[str, object] = {
            "objects": has_objects,
            "masks_only": has_masks,
            "layout": not settings.masks_only,
            "sides": settings.size,
            "fit": settings.size,
            "overlap": settings.tiles,
            "drop_empty": settings.tiles and (has_masks or self._workspace.dataset.kind is Kind.BOXES),
            "mask_sampling": has_masks and not has_objects and settings.size and not settings.tiles,
            "mask_fill": has_masks and not has_objects and settings.size and settings.fit in ("pad", "tile"),
            "unmapped": has_masks,
            "ignore_doubtful": settings.unmapped == "repair",
            **dict.fromkeys(_CORRECTIONS, not settings.masks_only),
        }
        values = vars(settings) | vars(project.corrections) | {"sizing": sizing}
        if settings.corrected_only:
            shown = {name: name == "masks_only" for name in shown}
            values["masks_only"] = _CORRECTED
        for fields in self._sections.values():
            fields.show_values(values, self._options(settings), shown)
        for widget in self._for_all_samples:
            widget.setVisible(not settings.corrected_only)
        self.splits.refresh()
        for box, side in zip((self.height_box, self.width_box), settings.size or (), strict=False):
            show_number(box, side)

    def _options(self, settings: ExportSettings) -> dict[str, Mapping[Any, str]]:
        dataset, fill = self._workspace.dataset, settings.mask_fill
        writes: dict[object, str] = {False: "images and masks", True: "masks only"}
        if LAYOUTS[settings.layout].objects:
            writes = {False: "images and objects", True: "masks only, in plain folders"}
        if self._workspace.project.corrections.masks or settings.corrected_only:
            writes[_CORRECTED] = "corrected masks only"
        smallest = {"smallest": "smallest that keeps every class"} if dataset.has_masks and not settings.tiles else {}
        return {
            "masks_only": writes,
            "layout": {layout.name: layout.title for layout in layouts_for(dataset)},
            "objects": {
                "auto": "as annotated" if dataset.categories else "as the masks suggest",
                **({} if dataset.categories else {"ids": "each value of a mask"}),
                "regions": "each connected region",
            },
            "sizing": {
                None: "as they are",
                "auto": "{} × {}, least padding".format(*self._snug_size(settings.fit)),
                "own": "fixed, as below",
                **smallest,
            },
            "mask_fill": {None: "with ignored pixels", 0: "with class 0"}
            | ({fill: f"with class {fill}"} if fill else {}),
        }

    def _snug_size(self, fit: str) -> tuple[int, int]:
        subset = self._subset.value
        sizes = subset.sizes if subset and subset.sizes else self._workspace.scan.sizes
        return snug_size(Counter(sizes or {(512, 512): 1}), fit == "tile")

    def _set(self, name: str, value: Any) -> None:
        if name == "sizing":
            self.set_sizing(value)
            return
        if (name, value) == ("masks_only", _CORRECTED):
            name, value = "corrected_only", True
        section = "corrections" if name in _CORRECTIONS else "export"
        change = {f"{section}.{own}": new for own, new in ({name: value} | self._consequences(name, value)).items()}
        self._workspace.set(f"Set export {name.replace('_', ' ')}", change, typing=section == "export")

    def _consequences(self, name: str, value: Any) -> dict[str, Any]:
        """Returns the further changes that this one would otherwise make the user do next."""
        settings = self._workspace.project.export
        if name == "fit" and settings.size == self._snug_size(settings.fit):
            return {"size": self._snug_size(value)}
        if (name, value) == ("layout", "npy"):
            return {"size": settings.size or self._snug_size(settings.fit)}
        if name == "masks_only":
            return {"corrected_only": False, "layout": "folders" if value else settings.layout}
        return {}

    def set_sizing(self, sizing: str | None) -> None:
        project = self._workspace.project
        self._smallest.forget()
        if sizing == "smallest":
            self._smallest.get()
        elif sizing == "own" and project.export.size:
            self.height_box.setFocus()
        else:
            self._set("size", self._snug_size(project.export.fit) if sizing else None)

    def _take_smallest(self) -> None:
        if size := self._smallest.value:
            self._set("size", size)
        else:
            self._workspace.problem.emit(self._smallest.error)
            self.refresh()

    def _set_sides(self, _: int) -> None:
        self._set("size", (self.height_box.value(), self.width_box.value()))
