"""This module joins the written samples of each split into arrays that can be memory-mapped."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.lib import format as npy_format

from inspector.basics.errors import DataError
from inspector.basics.values import Array
from inspector.dataset.decoding import read_raster
from inspector.dataset.decoding.npy import read_array
from inspector.exporting.output.contents import Contents
from inspector.work import Work


def write_arrays(contents: Contents, pieces: Path, out: Path, work: Work) -> list[str]:
    """Writes the arrays, and returns their paths."""
    paths = []
    for split, rows in contents.by_split.items():
        (out / split).mkdir(exist_ok=True)
        arrays: dict[str, tuple[Callable[[Path], Array], list[Path]]] = {
            "images": (_image, [pieces / p.image for _, p in rows if p.image]),
            "masks": (lambda path: read_raster(str(path)).pixels, [pieces / p.mask for _, p in rows if p.mask]),
        }
        for name, (read, files) in arrays.items():
            if files:
                paths.append(f"{split}/{name}.npy")
                _join(files, read, out / paths[-1], work)
        if classes := contents.plan.dataset.classes:
            paths.append(f"{split}/labels.npy")
            np.save(out / paths[-1], np.array([classes.get(item.sample.label or "", -1) for item, _ in rows], np.int64))
    return paths


def _image(path: Path) -> Array:
    with path.open("rb") as file:
        return np.atleast_3d(read_array(file))


def _join(files: Sequence[Path], read: Callable[[Path], Array], target: Path, work: Work) -> None:
    """Stacks the files with plain writes, since a full disk kills a process that writes to a memory map."""
    first = read(files[0])
    header = {"descr": first.dtype.str, "fortran_order": False, "shape": (len(files), *first.shape)}
    with target.open("w+b") as file:
        npy_format.write_array_header_1_0(file, header)
        for path, row in zip(files, work.map("Joining arrays", read, files), strict=True):
            content, start = row.tobytes(), file.tell()
            file.write(content)
            file.flush()
            file.seek(start)
            if (row.shape, row.dtype) != (first.shape, first.dtype) or file.read(len(content)) != content:
                raise DataError(f"{path.stem} did not read back as written from {target.name}. Try again.")
