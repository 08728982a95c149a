"""A project is the user's work on a dataset, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from inspector.batches.loader import Loader
from inspector.batches.pipeline import Pipeline
from inspector.dataset import Source
from inspector.dataset.corrections import Corrections
from inspector.dataset.marks import Marks
from inspector.dataset.sources.corrected import MaskCorrection
from inspector.exporting.settings import ExportSettings
from inspector.palette import Palette
from inspector.project.review import ReviewSettings

_SECTIONS = ("source", "loader", "export", "corrections", "marks", "review")


@dataclass(frozen=True)
class Project:
    source: Source
    palette: Palette | None = None
    """The palette is None while the default one is in use."""
    pipeline: Pipeline = field(default_factory=Pipeline)
    loader: Loader = field(default_factory=Loader)
    export: ExportSettings = field(default_factory=ExportSettings)
    corrections: Corrections = field(default_factory=Corrections)
    mask_pipeline: Pipeline | None = None
    out: str | None = None
    """The window exports to this folder."""
    strict: bool = False
    """In a strict project, a warning fails a command."""
    other_mask_set: str | None = None
    """A folder's autosave names the mask set that the user chose here, if that set has an autosave of its own."""
    landmarks: Mapping[str, int] = field(default_factory=dict, hash=False)
    """An autosave knows its dataset after a move by the checksums of a few files, listed by their relative paths."""
    marks: Marks = field(default_factory=Marks)
    review: ReviewSettings = field(default_factory=ReviewSettings)
    unknown: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Another program added these keys to the file. They are written back as they are."""
    painted_with: Palette | None = None
    """While the default palette is in use, this earlier state of it gives the reserved values their classes."""

    def changed(self, change: Mapping[str, Any]) -> "Project":
        """Returns the project with new values for fields, which have names such as `palette` or `loader.collate`."""
        own = {name: value for name, value in change.items() if "." not in name}
        nested: dict[str, dict[str, Any]] = {}
        for name in change.keys() - own.keys():
            section, inner = name.split(".")
            nested.setdefault(section, {})[inner] = change[name]
        sections = {section: replace(getattr(self, section), **values) for section, values in nested.items()}
        return replace(self, **own, **sections)

    def change_to(self, other: "Project") -> dict[str, Any]:
        """Returns the change that turns this project into the other."""
        own = self._by_name()
        return {name: value for name, value in other._by_name().items() if value != own[name]}

    def recorrected_in(self, other: "Project") -> dict[str, MaskCorrection | None]:
        """Returns the other's corrections of the masks where the two differ, by key. None stands for no correction."""
        old, new = self.corrections.masks, other.corrections.masks
        keys = () if old is new else old.keys() | new.keys()
        return {key: new.get(key) for key in keys if old.get(key) != new.get(key)}

    def with_change(self, before: "Project", after: "Project") -> "Project":
        """Takes over what differs between two other states. The corrections of all other masks stay."""
        masks = self.corrections.with_masks(before.recorrected_in(after)).masks
        return self.changed(before.change_to(after) | {"corrections.masks": masks})

    def _by_name(self) -> dict[str, Any]:
        inner = {
            f"{section}.{name}": value for section in _SECTIONS for name, value in vars(getattr(self, section)).items()
        }
        return inner | {name: value for name, value in vars(self).items() if name not in _SECTIONS}
