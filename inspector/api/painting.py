"""This function corrects a mask from a script."""

import os
from typing import Any

import numpy as np

from inspector.api.opening import opened, project_of
from inspector.basics.errors import InspectorError
from inspector.basics.values import is_whole
from inspector.inspection import Inspection
from inspector.scanning import scan_dataset
from inspector.storage import PathLike
from inspector.work import Work


def paint(project_file: PathLike, image: PathLike, where: Any, index: int, *, as_object: bool = False) -> int:
    """Gives pixels of one mask a class, and saves the project. Returns how many pixels had another class.

    `image` is the sample's image, mask or name. `where` is a boolean array of the mask's height and width, and `index`
    is a class index or the ignore index. With `as_object`, an export of objects takes the pixels for one. The dataset's
    files stay as they are.
    """
    from inspector.correcting.applying import corrections_folder
    from inspector.correcting.edits import PaintPixels
    from inspector.inspection.fixing import images_named
    from inspector.project.file import save_project
    from inspector.project.locking import locked

    pixels, index = np.asarray(where), np.asarray(index).tolist()
    if pixels.dtype != bool:
        raise InspectorError(f"`where` holds {pixels.dtype}. Give a boolean array, such as `labels == 3`.")
    if not is_whole(index):
        raise InspectorError(f"{index!r} is no class index. Give a whole number.")
    dataset, work = opened(project_file), Work()
    if dataset.project is None:
        raise InspectorError(
            f"{project_file} is no project file, and corrections are kept in one. Write it with `inspector.fix`."
        )
    images = images_named(dataset, [os.fspath(image)])
    if len(images) > 1:
        raise InspectorError(f"{image} stands for {len(images):,} samples. Name one of them, such as {images[0]}.")
    folder, scan = corrections_folder(dataset.project, dataset), scan_dataset(dataset, work)
    with locked(dataset.project):
        inspection = Inspection.of(scan, project_of(dataset, None, {}))
        edited = inspection.edit_masks({images[0]: PaintPixels(pixels, index, as_object)}, folder, work)
        save_project(inspection.with_edited(edited).project, dataset.project)
    return edited.pixels
