"""From what the user pointed at to a dataset."""

import os
from collections import defaultdict

from inspector.dataset.model import Dataset, Sample, Source
from inspector.dataset.walk import Listing, walk
from inspector.errors import InspectorError


def open_dataset(source: Source) -> Dataset:
    if source.masks:
        images, masks = walk(source.path), walk(source.masks)
    elif all(os.path.isdir(os.path.join(source.path, name)) for name in ("images", "masks")):
        images, masks = walk(os.path.join(source.path, "images")), walk(os.path.join(source.path, "masks"))
    else:
        walk(source.path)
        raise InspectorError(f"{source.path} has no images/ and masks/ folders. Name the mask folder with --masks.")
    image_names, mask_names = _by_name(images), _by_name(masks)
    groups = {name: (*files, *mask_names[name]) for name, files in image_names.items() if name in mask_names}
    samples = tuple(Sample(name, files[0], files[1]) for name, files in groups.items() if len(files) == 2)
    if not samples:
        raise InspectorError(f"No image in {images.root} has a mask of its name in {masks.root}. Check both folders.")
    return Dataset(
        source,
        samples,
        mask_sets=(os.path.basename(masks.root),),
        unpaired_images=tuple(path for name in image_names if name not in groups for path in image_names[name]),
        unpaired_masks=tuple(path for name in mask_names if name not in groups for path in mask_names[name]),
        ambiguous=tuple(files for files in groups.values() if len(files) > 2),
        strays=(*images.strays, *masks.strays),
        texts=tuple(walk(source.path).texts),
    )


def _by_name(listing: Listing) -> dict[str, list[str]]:
    names = defaultdict(list)
    for path in listing.pictures:
        names[os.path.splitext(path[len(listing.root) + 1 :])[0].replace(os.sep, "/")].append(path)
    return dict(names)
