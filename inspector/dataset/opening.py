"""From what the user pointed at to a dataset."""

from inspector.dataset.classification import open_images
from inspector.dataset.layout.split_lists import with_listed_splits
from inspector.dataset.model import Dataset, Source
from inspector.dataset.segmentation import open_pairs
from inspector.dataset.walk import walk
from inspector.errors import InspectorError
from inspector.work import Work


def open_dataset(source: Source, work: Work | None = None) -> Dataset:
    listing = walk(source.path, work)
    if not listing.pictures:
        raise InspectorError(
            f"{source.path} holds no PNG, JPEG, TIFF, BMP, GIF, WebP or .npy file. Give the folder with your images."
        )
    dataset = None if source.labels else open_pairs(source, listing)
    if dataset is None and (source.mask_set or source.masks):
        raise InspectorError(f"No masks were found in {source.path}. Name their folder with --masks.")
    dataset = open_images(source, listing) if dataset is None else dataset
    return dataset if dataset.in_class_folders and dataset.splits else with_listed_splits(dataset)
