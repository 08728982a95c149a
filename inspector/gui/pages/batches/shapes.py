"""Shows the shapes that come out of a pipeline, as bars."""

from PySide6.QtWidgets import QGridLayout, QProgressBar

from inspector.basics.wording import counted
from inspector.batches.simulation import Simulation
from inspector.gui.kit.widgets import label

_MOST_SHAPES = 8


def shape_bars(simulation: Simulation) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setColumnStretch(4, 1)
    shapes = simulation.shapes
    for number, shape in enumerate(shapes[:_MOST_SHAPES]):
        bar = QProgressBar(maximum=shapes[0].samples, value=shape.samples, textVisible=False)
        bar.setFixedWidth(200)
        target = "" if shape.target is None else f"target {list(shape.target)}"
        cells = (label(f"image {list(shape.image)}", "code"), label(target, "code"), bar)
        for place, cell in enumerate((*cells, label(counted(shape.samples, "sample"), "dim"))):
            grid.addWidget(cell, number, place)
    if len(shapes) > _MOST_SHAPES:
        grid.addWidget(label(f"and {len(shapes) - _MOST_SHAPES:,} more", "dim"), _MOST_SHAPES, 0)
    return grid
