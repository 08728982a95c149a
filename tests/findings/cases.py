"""A clean dataset, and for each code a fault that raises it and a near miss that must not."""

import shutil

import numpy as np
import tifffile
from PIL import Image, ImageFilter

from tests.dataset.test_decoding import png, tagged
from tests.files import BLACK, BLUE, GREEN, RED, indexed, photo, read, save, stripes

SIZE = (48, 64)
NAMES = ("train/a", "train/b", "train/c", "val/d")
COLORS = np.array([BLACK, RED, BLUE], np.uint8)


class Data:
    def __init__(self, root):
        self.root = root
        for seed, name in enumerate(NAMES):
            self.image(name, photo(SIZE, seed))
        self.masks(lambda labels: labels)

    def path(self, side, name):
        return next((self.root / side).glob(f"{name}.*"))

    def put(self, side, name, picture, extension="png", **options):
        for old in (self.root / side).glob(f"{name}.*"):
            old.unlink()
        return save(self.root / side / f"{name}.{extension}", picture, **options)

    def image(self, name, picture, *arguments, **options):
        return self.put("images", name, picture, *arguments, **options)

    def mask(self, name, picture, *arguments, **options):
        return self.put("masks", name, picture, *arguments, **options)

    def masks(self, change, *arguments, **options):
        for name in NAMES:
            self.mask(name, change(stripes([0, 1, 2], SIZE)), *arguments, **options)

    def write(self, name, content):
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).write_bytes(content)

    def cut(self, path, keep):
        path.write_bytes(path.read_bytes()[: int(keep * path.stat().st_size)])

    def floats(self, last):
        for seed, name in enumerate(NAMES):
            self.path("images", name).unlink()
            pixels = photo(SIZE, seed, 1).astype(np.float32)
            pixels[-1, -1] = last if name == "train/b" else 0
            tifffile.imwrite(self.root / f"images/{name}.tif", pixels)

    def numbered(self, numbers):
        for name, number in zip(NAMES, numbers, strict=False):
            self.path("images", name).rename(self.root / f"images/train/{number}.png")
            self.path("masks", name).rename(self.root / f"masks/train/{number}_mask.png")

    def speck(self, value, pixels, size=(200, 200)):
        mask = stripes([0, 1, 2], size)
        mask[100, 20 : 20 + pixels] = value
        for name in NAMES[2:]:
            self.image(name, photo(size, len(name) + 9))
            self.mask(name, mask)

    def boxes(self, row):
        shutil.rmtree(self.root / "masks")
        for name in NAMES:
            self.write(f"images/{name}.csv", f"x,y,w,h\n{row}".encode())

    def label_map(self, *colors):
        self.masks(COLORS.__getitem__)
        self.write(
            "class_dict.csv",
            "\n".join(["name,r,g,b", *(f"c{i},{r},{g},{b}" for i, (r, g, b) in enumerate(colors))]).encode(),
        )


def blurred(labels):
    return Image.fromarray(COLORS[labels]).filter(ImageFilter.BoxBlur(1))


def resaved(data, name):
    return Image.open(data.path("images", name)).resize((128, 96), Image.Resampling.BICUBIC)


def shifted(data, name):
    return np.roll(read(data.path("images", name)), 1, axis=1) // 8 * 7


CASES = {
    "unreadable-file": (
        lambda d: d.cut(d.image("train/b", photo(SIZE, 1), "jpg"), 0.6),
        lambda d: d.image("train/b", photo(SIZE, 1), "jpg"),
    ),
    "wrong-extension": (
        lambda d: d.image("train/b", photo(SIZE, 1), "jpg", format="PNG"),
        lambda d: d.image("train/b", photo(SIZE, 1), "JPEG"),
    ),
    "stray-file": (lambda d: d.write("images/train/._a.png", b"x"), lambda d: d.write(".git/HEAD", b"x")),
    "oversized-image": (
        lambda d: d.write("images/train/b.png", png(10_000, 9_000, 8, 0, [b""])),
        lambda d: d.write("images/train/b.png", png(9_000, 9_000, 8, 0, [b""])),
    ),
    "non-finite-pixels": (lambda d: d.floats(np.nan), lambda d: d.floats(1e30)),
    "exif-rotation": (
        lambda d: d.image("train/b", photo(SIZE, 1), exif=tagged(3)),
        lambda d: d.image("train/b", photo(SIZE, 1), exif=tagged(1)),
    ),
    "missing-mask": (
        lambda d: d.path("masks", "train/b").unlink(),
        lambda d: save(d.root / "docs/figure.png", photo()),
    ),
    "missing-image": (lambda d: d.path("images", "train/b").unlink(), lambda d: d.write("masks/train/notes.txt", b"x")),
    "ambiguous-pair": (
        lambda d: save(d.root / "masks/train/b.bmp", stripes([0, 1], SIZE)),
        lambda d: d.mask("train/b", stripes([0, 1], SIZE), "bmp"),
    ),
    "listing-order": (lambda d: d.numbered([1, 10, 2]), lambda d: d.numbered(["01", "10", "02"])),
    "size-mismatch": (
        lambda d: d.mask("train/b", stripes([0, 1], SIZE[::-1])),
        lambda d: d.image("train/b", photo(SIZE[::-1], 1), exif=tagged(6)),
    ),
    "mixed-sizes": (
        lambda d: d.speck(0, 0),
        lambda d: d.speck(0, 0, (200, 200)) or [d.image(n, photo((200, 200), len(n))) for n in NAMES[:2]],
    ),
    "mixed-channels": (
        lambda d: d.image("train/b", photo(SIZE, 1, 1)),
        lambda d: d.image("train/b", np.dstack([photo(SIZE, 1, 1)] * 3)),
    ),
    "mixed-depths": (
        lambda d: d.image("train/b", photo(SIZE, 1, 1) * np.uint16(257)),
        lambda d: d.image("train/b", photo(SIZE, 1, 1)),
    ),
    "color-mask": (lambda d: d.masks(COLORS.__getitem__), lambda d: d.masks(lambda labels: indexed(labels, COLORS))),
    "binary-255": (
        lambda d: d.masks(lambda labels: labels % 2 * 255),
        lambda d: d.masks(lambda labels: np.where(labels == 2, 255, labels)),
    ),
    "lossy-mask": (
        lambda d: d.masks(lambda labels: labels * 100, "jpg"),
        lambda d: d.masks(lambda labels: labels, "webp", lossless=True),
    ),
    "blended-edges": (lambda d: d.masks(blurred), lambda d: d.speck(3, 1)),
    "palette-drift": (
        lambda d: (
            d.masks(lambda labels: indexed(labels, COLORS))
            or d.mask("train/b", indexed(stripes([0, 1], SIZE), [RED, BLACK]))
        ),
        lambda d: (
            d.masks(lambda labels: indexed(labels, COLORS))
            or d.mask("train/b", indexed(stripes([0, 1], SIZE), [BLACK, RED]))
        ),
    ),
    "alpha-mask": (
        lambda d: d.masks(lambda labels: np.dstack([0 * labels] * 3 + [labels])),
        lambda d: d.masks(lambda labels: np.dstack([COLORS[labels], np.sign(labels) * 255])),
    ),
    "instance-mask": (
        lambda d: d.masks(lambda labels: np.array([7, 26000, 26001], np.uint16)[labels]),
        lambda d: d.masks(lambda labels: labels * np.uint16(500)),
    ),
    "empty-mask": (
        lambda d: d.mask("train/b", stripes([0], SIZE)),
        lambda d: d.mask("train/b", stripes([0] * 63 + [1], SIZE)),
    ),
    "unmapped-value": (
        lambda d: d.label_map(BLACK, RED, BLUE) or d.mask("train/b", stripes([RED, GREEN], SIZE)),
        lambda d: d.label_map(BLACK, RED, BLUE),
    ),
    "index-gap": (
        lambda d: d.masks(lambda labels: labels * 2),
        lambda d: d.masks(lambda labels: np.where(labels == 2, 255, labels)),
    ),
    "unused-class": (lambda d: d.label_map(BLACK, RED, BLUE, GREEN), lambda d: d.label_map(BLACK, RED, BLUE)),
    "rare-class": (lambda d: d.speck(3, 1), lambda d: d.speck(3, 30)),
    "label-map-mismatch": (
        lambda d: d.label_map(BLACK, (9, 9, 99), (99, 9, 9)),
        lambda d: d.label_map(BLACK, RED, BLUE),
    ),
    "shared-color": (
        lambda d: d.label_map(BLACK, RED, BLUE, RED),
        lambda d: d.label_map(BLACK, RED, BLUE, (201, 0, 0)),
    ),
    "duplicate-image": (
        lambda d: d.image("train/b", resaved(d, "train/a"), "jpg"),
        lambda d: d.image("train/b", read(d.path("images", "train/a"))[::-1]),
    ),
    "conflicting-labels": (
        lambda d: d.image("train/b", photo(SIZE, 0)) and d.mask("train/b", stripes([0, 2, 1], SIZE)),
        lambda d: d.image("train/b", resaved(d, "train/a")) and d.mask("train/b", stripes([0, 1, 2], (96, 128))),
    ),
    "split-leak": (
        lambda d: d.image("val/d", resaved(d, "train/a"), "jpg"),
        lambda d: d.image("train/b", photo(SIZE, 0)),
    ),
    "class-missing-in-split": (
        lambda d: d.mask("val/d", stripes([0, 1], SIZE)),
        lambda d: d.mask("train/a", stripes([0, 1], SIZE)),
    ),
    "unsure-decision": (
        lambda d: shutil.copytree(d.root / "masks", d.root / "labels"),
        lambda d: shutil.copytree(d.root / "masks", d.root / "predictions"),
    ),
    "unused-picture": (
        lambda d: [d.write(f"images/train/{name}.heic", b"x") for name in "efg"],
        lambda d: d.write("images/train/e.xml", b"x"),
    ),
    "seam-class": (
        lambda d: d.masks(lambda _: stripes([0] * 20 + [1] * 20 + [2] + [3] * 23, SIZE)),
        lambda d: d.masks(lambda _: stripes([0] * 20 + [1] * 20 + [3] + [2] * 23, SIZE)),
    ),
    "index-among-colors": (
        lambda d: d.mask("train/a", COLORS[stripes([0, 1, 2], SIZE)]),
        lambda d: d.mask("train/a", indexed(stripes([0, 1, 2], SIZE), COLORS.tolist())),
    ),
    "label-list-conflict": (
        lambda d: (
            d.write("masks/train/classes.txt", b"bg\ncat\ndog"),
            d.write("masks/val/classes.txt", b"bg\ndog\ncat"),
        ),
        lambda d: (
            d.write("masks/train/classes.txt", b"bg\ncat\ndog"),
            d.write("masks/val/classes.txt", b"BG\nCat\nDog"),
        ),
    ),
    "skipped-row": (lambda d: d.boxes("1,1,5,5\n# 2,2,5,5"), lambda d: d.boxes("1,1,5,5\n\n2,2,5,5")),
    "bad-box": (lambda d: d.boxes("60,40,5,8"), lambda d: d.boxes("60,40,4,8")),
}
