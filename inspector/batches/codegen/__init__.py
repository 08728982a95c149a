"""This package writes a simulation as a standalone script, with its transforms, a Dataset and a DataLoader."""

import os
import zlib
from pathlib import Path

from inspector.basics.errors import InspectorError, reason
from inspector.batches.codegen.files import listing_context, reading_context
from inspector.batches.codegen.steps import pipelines_of
from inspector.batches.loader import loader_orders
from inspector.batches.setup import Setup
from inspector.palette.reserved import without_reserved
from inspector.storage import PathLike
from inspector.storage.templates import render

_MARK = "\n# `simulate --code` only replaces this file while it is unedited. Checksum: "


def script_for(setup: Setup) -> str:
    """Returns the script. It maps masks through the palette, and its collation pads them with the ignore index."""
    dataset, training, palette = setup.scan.dataset, setup.training, without_reserved(setup.choice.palette)
    split, order = next(iter(loader_orders(dataset, setup.loader).items()), (None, []))
    reading = setup.coverage.match.reading
    fill = 0 if setup.loader.loss == "bce" else palette.ignore_index
    pipelines = pipelines_of(setup)
    classes = {line.strip().partition("(")[0] for lines in pipelines.values() for line in lines}
    code = render(
        "loader/script.py.jinja",
        loader=setup.loader,
        task=training.task,
        split=split,
        has_masks=dataset.has_masks,
        palette=palette,
        dtype=palette.dtype.__name__,
        fill=fill,
        by_look=reading.by_look and reading.gray,
        albumentations=setup.pipeline.dialect == "albumentations",
        pipelines=pipelines,
        checks_shapes=setup.pipeline.checks_shapes,
        normalizes=setup.pipeline.normalizes,
        aligns_crops="AlignedCrop" in classes,
        mirrors_with_boxes="WithBoxes" in classes,
        pads_in_crop="CenterCrop" in classes,
        **reading_context(setup),
        **listing_context(setup, sorted(order)),
    )
    return _sealed(code)


def _sealed(code: str) -> str:
    """Appends the checksum, so that the script is only replaced while nobody has edited it."""
    return f"{code}{_MARK}{zlib.crc32(code.encode(errors='backslashreplace')):08x}\n"


def require_unedited(path: PathLike) -> None:
    """Raises if the file holds anything but a script as it was generated."""
    if not os.path.isfile(path):
        return
    try:
        text = Path(path).read_text("utf-8", errors="replace")
    except OSError as error:
        raise InspectorError(f"Cannot replace {path}: {reason(error)}. Choose another name.") from error
    if text and text != _sealed(text.rpartition(_MARK)[0]):
        raise InspectorError(
            f"{path} may hold your own work, which writing would replace. Delete it, or choose another name."
        )
