"""The user's work on a dataset, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from inspector.batches.loader import Loader
from inspector.batches.pipeline import Pipeline
from inspector.dataset import Source
from inspector.dataset.corrections import Corrections
from inspector.exporting.settings import ExportSettings
from inspector.palette import Palette


@dataclass(frozen=True)
class Project:
    source: Source
    palette: Palette | None = None
    """None while the default palette is in use."""
    pipeline: Pipeline = field(default_factory=Pipeline)
    loader: Loader = field(default_factory=Loader)
    export: ExportSettings = field(default_factory=ExportSettings)
    corrections: Corrections = field(default_factory=Corrections)
    mask_pipeline: Pipeline | None = None
    out: str | None = None
    """The folder that the window exports to."""
    strict: bool = False
    """Whether a warning fails a command."""
    other_mask_set: str | None = None
    """In a folder's autosave, the user's answer where it is a mask set with an autosave of its own."""

    def changed(self, change: Mapping[str, Any]) -> "Project":
        """Returns the project with new values for fields, which have names such as `palette` or `loader.collate`."""
        own = {name: value for name, value in change.items() if "." not in name}
        nested: dict[str, dict[str, Any]] = {}
        for name in change.keys() - own.keys():
            section, inner = name.split(".")
            nested.setdefault(section, {})[inner] = change[name]
        sections = {section: replace(getattr(self, section), **values) for section, values in nested.items()}
        return replace(self, **own, **sections)
