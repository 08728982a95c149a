"""Each search looks through a scanned dataset for the files behind one kind of error."""

from collections.abc import Callable

from inspector.batches.setup import Setup
from inspector.explaining.recognizing import Recognition
from inspector.explaining.searches import files, images, lengths, listing, stacking, targets
from inspector.explaining.searches.suspects import Suspects

__all__ = ["SEARCHES", "Suspects"]

SEARCHES: dict[str, Callable[[Setup, Recognition], Suspects]] = {
    "shapes": stacking.odd_shapes,
    "lengths": stacking.odd_lengths,
    "tables": lengths.uneven_tables,
    "boxes": lengths.bad_boxes,
    "no objects": lengths.without_objects,
    "labels": targets.labels_out_of_range,
    "binary labels": targets.labels_not_binary,
    "multichannel masks": targets.multichannel_masks,
    "unequal pairs": targets.unequal_pairs,
    "nothing to learn": targets.nothing_to_learn,
    "channels": images.other_channels,
    "unusual types": images.unusual_types,
    "depths": images.other_depths,
    "small images": images.too_small,
    "large images": images.too_large,
    "strides": images.indivisible,
    "lone samples": images.lone_samples,
    "truncated": files.truncated,
    "unidentified": files.unidentified,
    "unreadable": files.unreadable,
    "metadata": files.large_metadata,
    "listing": listing.what_is_there,
    "class folders": listing.class_folders,
    "empty folders": listing.empty_folders,
    "near names": listing.near_names,
}
