"""This module refuses wrong export options from the API or the command line, before the dataset is scanned."""

import os
from collections.abc import Mapping
from pathlib import Path

from inspector.basics.errors import InspectorError
from inspector.basics.wording import listed
from inspector.dataset import Dataset
from inspector.dataset.marks import Marks
from inspector.exporting.output.record import MAPPING
from inspector.exporting.output.staging import check_destination
from inspector.exporting.planning.name_pattern import check_pattern
from inspector.exporting.planning.obstacles import check_settings
from inspector.exporting.planning.subset import check_tags
from inspector.exporting.settings import ExportSettings

_WITH_CORRECTED_ONLY = ("corrected_only", "masks_only", "tags", "without_tags", "skip_broken", "orientation")


def check_corrected_only(given: Mapping[str, object]) -> None:
    """Refuses the options that would convert the masks. They are given as a change of the project."""
    names = (name.partition(".")[2] for name, own in given.items() if "." in name and own not in (None, False))
    if others := [f"--{name.replace('_', '-')}" for name in names if name not in _WITH_CORRECTED_ONLY]:
        raise InspectorError(
            f"--corrected-only writes masks as the dataset stores them, so it cannot go with {listed(others)}. "
            "Leave that out, or export with --all-samples."
        )


def check_request(
    dataset: Dataset,
    settings: ExportSettings,
    marks: Marks,
    size_is_open: bool,
    out: Path,
    overwrite: bool,
    palette: object,
) -> None:
    """Checks the settings and the destination.

    `palette` is the option as it was given, since the export must not replace a file that it names.
    """
    check_tags(settings, marks, dataset)
    if settings.corrected_only:
        settings = ExportSettings()  # The others that a project has stored do not apply.
    if settings.make_splits and settings.groups == "pattern":
        check_pattern(settings.group_pattern)
    if not size_is_open:
        check_settings(settings, dataset)
        if settings.fit == "tile" and not settings.size:
            raise InspectorError("Tiles need a size. Give it as in --size 512x512, or --size auto.")
    if settings.fit != "tile" and (settings.overlap or settings.drop_empty) and not dataset.project:
        raise InspectorError("--overlap and --drop-empty are for tiles. Add --fit tile, or leave them out.")
    if not settings.make_splits and (settings.from_train or settings.group_pattern) and not dataset.project:
        raise InspectorError("--from-train and --group-pattern are for new splits. Add --make-splits, as in 90/10.")
    # The earlier export's mapping may be the given palette, since the new export writes the same file again.
    is_mapping = isinstance(palette, str | os.PathLike) and Path(palette).resolve() == out.resolve() / MAPPING
    check_destination(out, dataset, overwrite, {"the palette": None if is_mapping else palette})
