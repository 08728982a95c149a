"""Draws pictures of several kinds, and changes them as an augmentation on disk does."""

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

BICUBIC = Image.Resampling.BICUBIC


def clouds(random, size, scale):
    coarse = random.integers(0, 256, (size[1] // scale + 2, size[0] // scale + 2, 3), np.uint8)
    return np.asarray(Image.fromarray(coarse).resize(size, BICUBIC), float)


def image_of(values):
    return Image.fromarray(values.clip(0, 255).astype(np.uint8))


def scene(random, size=(96, 96)):
    """Structure at several scales, as in a photo."""
    return image_of(sum(share * clouds(random, size, scale) for share, scale in ((0.5, 32), (0.3, 12), (0.2, 4))))


def shape(random):
    """A disc or a box on a plain ground."""
    image, corner = Image.new("RGB", (96, 96), (30, 30, 30)), random.integers(5, 45, 2)
    draw = ImageDraw.Draw(image)
    (draw.ellipse if random.random() < 0.5 else draw.rectangle)(
        [*corner, *(corner + random.integers(20, 45, 2))], tuple(random.integers(90, 255, 3))
    )
    return image


def surface(random):
    """An unevenly lit, plain surface with a sensor's noise."""
    slope = np.tensordot(random.normal(0, 0.3, 2), np.indices((96, 96)) - 48, 1)
    return image_of(random.uniform(90, 160) + slope + random.normal(0, 3, (96, 96)))


def organ(random):
    """One anatomy, a little moved, with tissue of its own, as in the scans of different patients."""
    rows, columns = (np.indices((96, 96)) - random.normal(48, 1.5, (2, 1, 1))) / random.normal(40, 1.5, (2, 1, 1))
    radius, cavities = np.hypot(rows, columns * 1.2), np.hypot(rows * 0.6, np.abs(columns) - 0.3) < 0.2
    tissue = 50 + 0.25 * clouds(random, (96, 96), 10)[..., 0] + 0.15 * clouds(random, (96, 96), 4)[..., 0]
    return image_of(np.where(radius < 0.9, tissue - 50 * cavities, 220 * (radius < 1)))


def weave(random):
    """A piece of a regular cloth, which matches any other piece when shifted."""
    (rows, columns), tilt, phases = np.indices((96, 96)), random.normal(0, 0.1), random.uniform(0, 7, 2)
    threads = np.sin((columns + tilt * rows) / 2.3 + phases[0]) * np.sin((rows - tilt * columns) / 2.3 + phases[1])
    return image_of(128 + 50 * threads + random.normal(0, 8, (96, 96)))


def ultrasound(random):
    """A fan of tissue between the same lines of text."""
    rows, columns = np.indices((96, 120))
    is_inside = (np.hypot(rows, columns - 60) < 85) & (np.abs(columns - 60) < 0.6 * rows)
    image = image_of(0.8 * np.asarray(scene(random, (120, 96)))[..., 0] * is_inside)
    for line in range(5):
        ImageDraw.Draw(image).text((2, 11 * line), f"GN 5{line}{' ' * 28}FR 2", 255)
    return image


KINDS = {f"{draw.__name__}s": draw for draw in (scene, shape, surface, organ, weave, ultrasound)}


def cropped(image, share, random):
    left, top = random.uniform(0, 1 - share, 2) * image.size
    return image.resize(image.size, BICUBIC, (left, top, left + share * image.width, top + share * image.height))


# The key is the mark that a telling name gets.
CHANGES = {
    "hflip": lambda image, random: ImageOps.mirror(image),
    "vflip": lambda image, random: ImageOps.flip(image),
    "rot90": lambda image, random: image.rotate(90, expand=True),
    "rot180": lambda image, random: image.rotate(180),
    "rot10": lambda image, random: image.rotate(10, BICUBIC),
    "rot30": lambda image, random: image.rotate(-30, BICUBIC),
    "noise": lambda image, random: image_of(np.asarray(image) + random.normal(0, 10, np.shape(image))),
    "blur": lambda image, random: image.filter(ImageFilter.GaussianBlur(min(image.size) / 64)),
    "dark": lambda image, random: ImageEnhance.Brightness(image).enhance(0.6),
    "gray": lambda image, random: ImageOps.grayscale(image).convert(image.mode),
    "flip_bright": lambda image, random: ImageEnhance.Brightness(ImageOps.mirror(image)).enhance(1.3),
    "zoom90": lambda image, random: cropped(image, 0.9, random),
    "flip_zoom90": lambda image, random: cropped(ImageOps.mirror(image), 0.9, random),
    "zoom75": lambda image, random: cropped(image, 0.75, random),
}


def pan(random, count, step):
    """The frames of a camera that moves to the right by so many pixels a frame."""
    view = scene(random, (160 + step * count, 128))
    return [view.crop((at * step, 0, at * step + 160, 128)) for at in range(count)]


def scrambled(random):
    return "".join(random.choice(list("bcdfghjklmnpqrstvwxz"), 12))
