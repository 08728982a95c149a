"""Generated pairs whose classes differ in color, and whose masks are exact."""

import numpy as np
from PIL import Image, ImageDraw

import inspector
from inspector.inspection import Inspection
from inspector.project.model import Project
from inspector.project.review import ReviewSettings
from inspector.scanning import scan_dataset
from inspector.work import Work
from tests.files import photo, write_pairs

SIZE = (144, 216)
COLORS = np.array([(110, 110, 110), (210, 50, 40), (40, 190, 60), (50, 70, 220)])


def scene(seed, size=SIZE):
    """Returns an image and its mask: a background, and one polygon of each of the classes 1 to 3, side by side."""
    random, canvas = np.random.default_rng(seed), Image.new("L", size[::-1])
    for place, index in enumerate(random.permutation(3) + 1):
        center = complex((place + random.uniform(0.42, 0.58)) * size[1] / 3, random.uniform(0.25, 0.75) * size[0])
        angles = np.linspace(0, 2 * np.pi, 7, endpoint=False) + random.uniform(0, 1)
        corners = center + size[1] / 8 * random.uniform(0.6, 1, 7) * np.exp(1j * angles)
        ImageDraw.Draw(canvas).polygon([(corner.real, corner.imag) for corner in corners], int(index))
    mask = np.array(canvas)
    return (0.8 * COLORS[mask] + 0.2 * photo(size, seed)).astype(np.uint8), mask


def write_scenes(root, count=20, damage=None, size=SIZE):
    """Writes `00.png` and so on. `damage` has a function from the true mask to the stored one, for some numbers."""
    pairs = {number: scene(number, size) for number in range(count)}
    masks = {f"{number:02}": (damage or {}).get(number, np.array)(mask) for number, (_, mask) in pairs.items()}
    return write_pairs(root, masks, {f"{number:02}": image for number, (image, _) in pairs.items()})


def relabelled(given, instead):
    return lambda mask: np.where(mask == instead, np.uint8(given), mask)


def inspection_of(root, model, **options):
    dataset = inspector.open(root, **options)
    project = Project(dataset.source, review=ReviewSettings().with_model(str(model)))
    return Inspection.of(scan_dataset(dataset, Work()), project)


def box_of(pixels):
    rows, columns = np.nonzero(pixels)
    return rows.min(), columns.min(), rows.max() + 1, columns.max() + 1
