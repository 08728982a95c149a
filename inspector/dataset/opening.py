"""From what the user pointed at to a dataset. The rarer kinds are imported when they are needed, for a quick start."""

import os
from dataclasses import replace

from inspector.basics.decisions import NONE, settled
from inspector.basics.errors import InspectorError
from inspector.basics.wording import choose_from
from inspector.dataset.accounting import accounted
from inspector.dataset.formats.mask_folders import open_pairs
from inspector.dataset.formats.yuv_frames import with_yuv
from inspector.dataset.listing import Listing, walk
from inspector.dataset.model import Dataset, Source
from inspector.dataset.splits.choice import with_splits
from inspector.storage import absolute
from inspector.work import Work

TARGET_FORMATS = ("mask", "image", "mask2former")
"""The last is a way to batch masks, which only a simulation looks at."""


def open_dataset(source: Source, work: Work | None = None) -> Dataset:
    listing = walk(source.path, work)
    if not listing.pictures:
        raise InspectorError(
            f"{source.path} holds no PNG, JPEG, TIFF, BMP, GIF, WebP, .npy or .yuv file. "
            "Give the folder with your images."
        )
    dataset = None if source.labels else _with_targets(source, listing)
    if dataset is None:
        from inspector.dataset.formats.whole_images import open_images

        dataset = with_yuv(open_images(source, listing))
    _require_label_map(source, listing)
    targets = {sample.target for sample in dataset.samples}
    dataset = replace(dataset, texts=tuple(path for path in listing.texts if path not in targets))
    dataset = accounted(with_splits(dataset), listing)
    return replace(dataset, decisions=settled(dataset.decisions, source))


def _require_label_map(source: Source, listing: Listing) -> None:
    answer = source.label_map
    if (
        answer
        and answer != NONE
        and not {absolute(answer), absolute(os.path.join(source.path, answer))} & {*listing.texts}
    ):
        raise InspectorError(f"{source.path} holds no label map {answer}. Give any other file with --palette.")


def _with_targets(source: Source, listing: Listing) -> Dataset | None:
    if source.target_format not in (None, "mask", "image"):
        choices = choose_from(source.target_format or "", TARGET_FORMATS)
        raise InspectorError(f"There is no target format {source.target_format!r}. {choices}")
    if source.target_format == "image":
        from inspector.dataset.formats.picture_pairs import open_picture_pairs

        return with_yuv(open_picture_pairs(source, listing))
    if not (source.boxes or source.box_columns) and (pairs := open_pairs(source, listing)) is not None:
        return with_yuv(pairs)
    if source.mask_set or source.masks:
        raise InspectorError(
            f"No masks were found in {source.path}. Name their folder with --masks, and leave out any box options."
        )
    from inspector.dataset.formats.box_tables import open_boxes

    return open_boxes(source, listing)
