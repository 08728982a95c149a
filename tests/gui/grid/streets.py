"""The streets are a small dataset whose contents the tests know. The functions here work the grid as a user does."""

import numpy as np
from PySide6.QtCore import QPoint

from inspector import LabelClass, Palette
from inspector.gui.pages.grid.facets import HAS, NOT
from tests.files import BLACK, BLUE, GREEN, RED, photo, save, stripes
from tests.gui.user import PLAIN

COLORS = {"sky": BLACK, "road": RED, "tree": GREEN, "car": BLUE}
PALETTE = Palette([LabelClass(at, name, color, [color]) for at, (name, color) in enumerate(COLORS.items())])
STRIPES = {
    "train/a": ["sky", "road", "road", "road"],
    "train/b": ["sky", "tree"],
    "train/c": ["sky", "sky", "road", "car"],
    "train/d255": ["tree", "car"],
    "val/e": ["road", "tree"],
    "val/f": ["sky", "car", "car"],
}
WIDER = "val/f"


def write_streets(root):
    for seed, (name, held) in enumerate(STRIPES.items()):
        size = (12, 36 if name == WIDER else 24)
        save(root / f"images/{name}.png", photo(size, seed))
        save(root / f"masks/{name}.png", stripes([COLORS[own] for own in held], size))
    return root


def holds(mask, name):
    return bool((np.asarray(mask) == COLORS[name]).all(axis=-1).any())


def letters(user, positions):
    return "".join(user.workspace.dataset.samples[at].name.partition("/")[2][0] for at in positions)


def listed(user):
    return letters(user, user.inspect.samples.model.positions)


def selected(user):
    return letters(user, user.inspect.samples.selection.positions)


def chips(user):
    return user.inspect.samples.chips.titles


def last_step(user):
    return user.workspace.document.done[-1].label


def click_tile(user, row, modifier=PLAIN, view=None):
    view = view or user.inspect.grid.view
    user.click(view.viewport(), view.visualRect(view.model().index(row)).center(), modifier)


def tick(user, title):
    """Clicks the box of a condition in the list of filters."""
    facets = user.inspect.samples.facets
    boxes = ((item, box) for own, item in facets.rows.items() for box in (HAS, NOT))
    item, box = next((item, box) for item, box in boxes if f">{title}<" in item.toolTip(box))
    facets.scrollToItem(item)
    cell = facets.visualRect(facets.indexFromItem(item, box))
    user.click(facets.viewport(), QPoint(cell.left() + 14, cell.center().y()))


def enter(user, word):
    user.type(word)
    user.keys("Return")


def search(user, text):
    user.keys("Ctrl+F")
    enter(user, text)
