"""Datasets to export, and ways to read an export that do not go through the product."""

import csv
import importlib.util

import numpy as np
import tifffile
from PIL import Image

from inspector import LabelClass, Palette
from tests.files import photo, read, save, stripes

SIZE = (12, 24)
MASK_LAYOUTS = ["folders", "voc", "mmseg", "huggingface", "nnunet", "ultralytics", "npy"]
LABEL_LAYOUTS = ["folders", "huggingface", "imagefolder", "npy"]
IGNORED = 99
MASKS = {"train/a": (0, 1, 3), "train/b": (1, 1, IGNORED), "train/c": (0, 0, 1), "val/d": (3, 0, IGNORED)}


def palette_of(names, ignore_index=IGNORED):
    """From names by index. Each class is stored as its index."""
    classes = tuple(LabelClass(i, name, (i % 256, 90 + i // 256, 7), (i,)) for i, name in names.items())
    return Palette(classes, (IGNORED,), ignore_index)


STREET = palette_of({0: "road", 1: "background", 3: "car"})


def write_masked(root, masks=MASKS, dtype=np.uint8):
    for seed, (name, labels) in enumerate(masks.items()):
        save(root / "images" / f"{name}.png", photo(SIZE, seed))
        save(root / "masks" / f"{name}.png", stripes(labels, SIZE, dtype))
    return root


def write_images(root, names):
    for seed, name in enumerate(names):
        save(root / f"{name}.png", photo(SIZE, seed))
    return root


def expected_mask(labels, ignore_index=255):
    return stripes([ignore_index if label == IGNORED else label for label in labels], SIZE, np.int64)


def _noise(dtype, *channels, top=60_000):
    return (np.random.default_rng(len(channels) + top).random((*SIZE, *channels)) * top).astype(dtype)


def _with_pillow(mode, suffix, shown):
    def write(stem):
        path = save(stem.with_suffix(suffix), Image.fromarray(photo(SIZE, len(mode))).convert(mode))
        return np.array(Image.open(path).convert(shown))

    return write


def _as_tiff(pixels, photometric="minisblack", planes=False, **options):
    def write(stem):
        order = None if pixels.ndim == 2 else "separate" if planes else "contig"
        stored = np.moveaxis(pixels, 2, 0) if planes else pixels
        tifffile.imwrite(stem.with_suffix(".tif"), stored, photometric=photometric, planarconfig=order, **options)
        return pixels

    return write


def _as_deep_cmyk(stem):
    inks = _as_tiff(_noise("uint16", 4), "separated")(stem) / 65535
    return np.rint((1 - inks[..., :3]) * (1 - inks[..., 3:]) * 65535).astype(np.uint16)


def _as_array(pixels, channels_first=False):
    def write(stem):
        np.save(stem.with_suffix(".npy"), np.moveaxis(pixels, 2, 0) if channels_first else pixels)
        return pixels

    return write


# Each writes an image, and returns the pixels that it stands for.
PICTURES = {
    "gray": _with_pillow("L", ".png", "L"),
    "gray-alpha": _with_pillow("LA", ".png", "LA"),
    "rgb": _with_pillow("RGB", ".png", "RGB"),
    "rgba": _with_pillow("RGBA", ".png", "RGBA"),
    "palette": _with_pillow("P", ".png", "RGB"),
    "cmyk": _with_pillow("CMYK", ".tif", "RGB"),
    "cmyk16": _as_deep_cmyk,
    "bilevel": _with_pillow("1", ".png", "L"),
    "gray16": _as_tiff(_noise("uint16"), byteorder=">"),
    "rgb16": _as_tiff(_noise("uint16", 3), "rgb"),
    "rgba16": _as_tiff(_noise("uint16", 4), "rgb"),
    "signed": _as_tiff(_noise("int16", top=3000) - 1000),
    "float": _as_tiff(_noise("float32", top=9) - 4),
    "array-gray": _as_array(_noise("float64", top=1)),
    "array-rgb": _as_array(_noise("uint8", 3, top=255), channels_first=True),
    "four-bands": _as_tiff(_noise("uint8", 4, top=255)),
}
BANDS = {
    "bands": _as_tiff(_noise("uint16", 6)),
    "planes": _as_tiff(_noise("uint16", 6, top=999), planes=True),
    "array-last": _as_array(_noise("float32", 6, top=2)),
    "array-first": _as_array(_noise("float32", 6, top=3), channels_first=True),
}
KINDS = PICTURES | BANDS


def write_kinds(root, kinds):
    """A pair for each kind. Returns the images' pixels, in the order of their names."""
    (root / "images").mkdir(parents=True)
    for number in range(len(kinds)):
        save(root / "masks" / f"s{number:02}.png", stripes([0, 1], SIZE))
    return [np.atleast_3d(KINDS[kind](root / "images" / f"s{number:02}")) for number, kind in enumerate(kinds)]


def manifest(out):
    with (out / "manifest.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def stored(out, row, column="image"):
    path = out / row[column]
    if path.suffix == ".npy":
        return np.load(path)[int(row["row"])] if "row" in row else np.load(path)
    return tifffile.imread(path) if path.suffix == ".tif" else read(path)


def imported(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))  # A loader would leave its cache in the export.
    return module
