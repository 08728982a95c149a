"""The user's work on a dataset, as one immutable value."""

from dataclasses import dataclass, field

from inspector.batches import Loader, Pipeline
from inspector.dataset import Source
from inspector.dataset.corrections import Corrections
from inspector.exporting import ExportSettings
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
