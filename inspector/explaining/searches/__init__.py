"""Each search looks through a scanned dataset for the files behind one kind of error."""

from collections.abc import Callable

from inspector.batches.setup import Setup
from inspector.explaining.recognizing import Recognition
from inspector.explaining.searches import files, images, lengths, stacking, targets
from inspector.explaining.searches.suspects import Suspects

__all__ = ["SEARCHES", "Suspects"]

SEARCHES: dict[str, Callable[[Setup, Recognition], Suspects]] = {
    "shapes": stacking.odd_shapes,
    "lengths": stacking.odd_lengths,
    "tables": lengths.uneven_tables,
    "boxes": lengths.bad_boxes,
    "labels": targets.labels_out_of_range,
    "multichannel masks": targets.multichannel_masks,
    "unequal pairs": targets.unequal_pairs,
    "nothing to learn": targets.nothing_to_learn,
    "channels": images.other_channels,
    "depths": images.other_depths,
    "small images": images.too_small,
    "large images": images.too_large,
    "strides": images.indivisible,
    "lone samples": images.lone_samples,
    "truncated": files.truncated,
    "unidentified": files.unidentified,
    "unreadable": files.unreadable,
}
