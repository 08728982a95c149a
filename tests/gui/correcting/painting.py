"""These helpers paint with real mouse events, and give the truth by other means than the product's."""

from functools import partial
from itertools import count, pairwise

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import inspector
from inspector import InspectorError
from inspector.dataset.objects.region import Region
from inspector.segmenting import Candidate
from tests.files import BLUE, GREEN, RED, read, stripes, write_pairs
from tests.gui.user import LEFT, PLAIN

SIZE = (60, 120)
RIGHT, MIDDLE = Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
FLAG = stripes([RED, GREEN, BLUE], SIZE)
PATH = [(10, 10), (100, 45), (60, 12)]
_NUMBERS = count()


def start(user, root, *keys):
    user.drop(root)
    user.wait_for(lambda: user.workspace.scan.is_decoded)
    user.keys("K", *keys)
    return user.window.mask_editor


def flags(root, names="abc"):
    return write_pairs(root, dict.fromkeys(names, FLAG), {name: np.zeros((*SIZE, 3), np.uint8) for name in names})


def choose(user, color):
    user.keys("Q")
    user.type(str(user.workspace.palette.mapping[color]))
    user.keys("Return")


def hold(user, points, pane=None, button=LEFT):
    """Presses at the first x and y, and drags along the others."""
    pane = pane or user.canvas.mask_pane
    QTest.mousePress(pane.viewport(), button, PLAIN, user.on_screen(*points[0], pane))
    for point in points[1:]:
        QTest.mouseMove(pane.viewport(), user.on_screen(*point, pane))


def let_go(user, point, pane=None, button=LEFT):
    pane = pane or user.canvas.mask_pane
    QTest.mouseRelease(pane.viewport(), button, PLAIN, user.on_screen(*point, pane))


def stroke(user, *points, pane=None, button=LEFT):
    hold(user, points, pane, button)
    let_go(user, points[-1], pane, button)
    user.settle()


def swept(points, width, size=SIZE):
    """Marks the pixels whose centers lie within half the width of the path."""
    pixels, near = np.dstack(np.indices(size)[::-1]), np.zeros(size, bool)
    for first, second in pairwise(np.array([points[0], *points])):
        along = ((pixels - first) @ (second - first) / max(1, ((second - first) ** 2).sum())).clip(0, 1)
        near |= np.linalg.norm(pixels - first - along[..., None] * (second - first), axis=2) <= width / 2
    return near


def steps(user):
    return [step.label for step in user.workspace.document.done]


def exported(user, name="a"):
    """Returns the class indices that the saved project exports."""
    project = user.workspace.document.path
    inspector.export(project, out := project.parent / f"out-{next(_NUMBERS)}")
    return read(next(path for path in out.rglob(f"{name}.png") if "masks" in path.parts))


def indices(user, colors):
    table = np.full(colors.shape[:2], 255)
    for color in (RED, GREEN, BLUE):
        table[(colors == color).all(axis=2)] = user.workspace.palette.mapping.get(color, 255)
    return table


def painted(colors, where, color):
    return np.where(where[..., None], color, colors)


def shown(user, pane=None, size=SIZE):
    """Returns the color on the screen at the center of each of the mask's pixels."""
    pane = pane or user.canvas.mask_pane
    picture = pane.grab().toImage()
    rows = [user.on_screen(0, y, pane).y() for y in range(size[0])]
    columns = [user.on_screen(x, 0, pane).x() for x in range(size[1])]
    pixels = np.array(picture.constBits()).reshape(picture.height(), picture.width(), 4)
    return pixels[rows][:, columns, 2::-1]


class Discs:
    """This stands in for the model. It answers with a disc around each click, so the truth is known."""

    def __init__(self):
        self.encoded, self.missing = [], None

    def pending_download(self):
        return self.missing

    def download(self, work):
        raise InspectorError("The network is down.")

    def encode(self, key, picture, work, part=None, ahead=False):
        self.encoded.append("ahead" if ahead else key[0][-5:-4])

    def segment(self, key, prompt, size, work):
        def discs(points, width):
            spots = [swept([(round(x), round(y))], width) for y, x in points]
            return np.any([np.zeros(size, bool), *spots], axis=0)

        box = np.zeros(size, bool)
        if prompt.box:
            box[prompt.box[0] : prompt.box[2], prompt.box[1] : prompt.box[3]] = True
        widths = (21, 11, 41) if len(prompt.positive + prompt.negative) == 1 else (21,)
        masks = ((box | discs(prompt.positive, width)) & ~discs(prompt.negative, 9) for width in widths)
        return [Candidate(score=1, logits=np.zeros(1), enlarge=partial(Region.of, mask)) for mask in masks]

    def close(self):
        pass
