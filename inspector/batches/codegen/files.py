"""This module works out how the generated script finds and reads the files."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from inspector.basics.errors import InspectorError
from inspector.batches.codegen.patterns import patterns_for
from inspector.batches.picture import opens_in_pillow
from inspector.batches.setup import Setup
from inspector.dataset.image import orientation_for

_PILLOW_MODES: dict[str | None, str] = {"RGB": "RGB", "rgb": "RGB", "gray": "L"}


def listing_context(setup: Setup, positions: list[int]) -> dict[str, Any]:
    dataset = setup.scan.dataset
    samples = [dataset.samples[position] for position in positions]
    root = _root_of({os.path.dirname(path) for sample in samples for path in sample.files} or {dataset.source.path})
    rows = [
        (_below(root, sample.image), _below(root, sample.files[1]) if sample.files[1:] else setup.label_of(position))
        for position, sample in zip(positions, samples, strict=True)
    ]
    return {
        "root": root,
        "samples": rows,
        **patterns_for(rows, root),
        **_turning(setup, positions, root),
        "array_masks": any(sample.mask.endswith(".npy") for sample in samples[:1] if sample.mask),
    }


def reading_context(setup: Setup) -> dict[str, Any]:
    """Returns the template variables for the script's readers, which are short and so take one kind of file."""
    scan, yuv = setup.scan, setup.scan.dataset.yuv
    headers = {image.header for image in setup.context.scan.images if image.header}
    formats = {header.format for header in headers if not opens_in_pillow(header)}
    tables = list(scan.tables.values())
    filled = [table for table in tables if table.count] or tables
    are_files = all(own.file for sample in scan.dataset.samples for own in sample.sources)
    fixes, labeler = setup.training.image_fixes, setup.context.labeler
    narrows = fixes.depth == "uint8" and any(header.dtype == "uint16" for header in headers)
    channels = fixes.channels if any(header.mode != fixes.channels for header in headers) else None
    # Pillow's `convert` would clip deep values.
    stays_deep = any(header.dtype != "uint8" for header in setup.image_headers)
    is_noisy = setup.coverage.noise_values or any(header.lossy for _, header in setup.context.masks())
    obstacles = {
        "it cannot repair masks": labeler.repairs and is_noisy,
        "it only turns and converts what Pillow opens": formats and headers != setup.image_headers,
        "it only converts the channels of 8-bit images": channels and stays_deep and not formats,
        "it would read the stored masks, without your corrections": any(
            sample.is_corrected for sample in scan.dataset.samples
        ),
        "the samples are not files of their own": not are_files,
        "the images are of several kinds": formats and formats != {header.format for header in headers},
        "it reads only the Y plane of frames in one format": yuv and not (yuv.chroma and yuv.planes == "y"),
        "the tables differ in their columns": len({(t.form, t.places, t.is_relative) for t in filled}) > 1,
    }
    if obstacle := next((cause for cause, applies in obstacles.items() if applies), None):
        raise InspectorError(f"No script can be written: {obstacle}. Export the dataset, which comes with one.")
    if yuv and not yuv.size and len(scan.sizes) == 1:
        yuv = replace(yuv, size=next(iter(scan.sizes)))
    table = next(iter(filled), None)
    modes = (_PILLOW_MODES.get(name) for name in (channels, setup.training.image_mode))
    return {
        "formats": formats,
        "narrows": narrows,
        "modes": list(dict.fromkeys(filter(None, modes))),
        "yuv": yuv,
        "table": table,
        "texts": scan.box_texts,
        "relative": table and table.is_relative,
    }


def _turning(setup: Setup, positions: list[int], root: str) -> dict[str, Any]:
    """Says whether the script follows EXIF tags, and for which tagged images it must not."""
    scan, choice = setup.context.scan, setup.training.image_fixes.orientation
    is_turned = {}
    for position in positions if choice else ():
        image, mask = scan.headers(position)
        if image and image.orientation > 1:
            is_turned[_below(root, scan.dataset.samples[position].image)] = orientation_for(image, mask, choice) > 1
    return {"turns": any(is_turned.values()), "unturned": [path for path in is_turned if not is_turned[path]]}


def _root_of(folders: set[str]) -> str:
    try:
        return os.path.commonpath(list(folders))
    except ValueError:  # They lie on several drives.
        return min(folders)


def _below(root: str, path: str) -> str:
    """Returns the relative path with forward slashes, which work everywhere. A path on another drive stays whole."""
    own = Path(path)
    return (own.relative_to(root) if own.is_relative_to(root) else own).as_posix()
