"""Draws the charts. A click on a bar or a dot leads to its samples."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QWheelEvent

from inspector.gui.kit import theme
from inspector.labeling.statistics import Statistics

MOST_BARS = 60
_SPLIT_COLORS = {"train": "#4c8df6", "val": "#f2a23a", "test": "#47b584", None: "#7d8aa5"}


class Chart(pg.PlotWidget):
    def __init__(self, name: str) -> None:
        super().__init__(background=None, enableMenu=False)
        self.setAccessibleName(name)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        menu = self.getPlotItem().ctrlMenu  # pyqtgraph leaves it without an owner.
        menu.setParent(self, menu.windowFlags())
        self.setAcceptDrops(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def start_over(self) -> None:
        self.clear()
        self.setBackground(theme.color("page"))
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(theme.color("line"))
            self.getAxis(side).setTextPen(theme.color("dim"))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The page scrolls.


class ClassChart(Chart):
    picked = Signal(int)
    """The user clicked the class at this place in `Statistics.classes`."""

    def __init__(self) -> None:
        super().__init__("Pixels or files per class and split")
        self._count = 0
        self.invertY(True)
        self.scene().sigMouseClicked.connect(self._pick)

    def show_classes(self, statistics: Statistics, measure: str) -> None:
        """Draws a bar for each class and split. `measure` is `pixels` or `files`."""
        self.start_over()
        classes, splits = statistics.classes[:MOST_BARS], statistics.by_split
        self._count, thickness, longest = len(classes), 0.76 / max(1, len(splits)), 1e-9
        for place, (split, counts) in enumerate(splits.items()):
            shares = 100 * counts.pixels / max(1, counts.pixels.sum())
            lengths = (counts.files if measure == "files" else shares)[:MOST_BARS]
            brushes = [QColor(*color) if len(splits) == 1 else QColor(_SPLIT_COLORS[split]) for _, _, color in classes]
            tops = np.arange(len(classes)) - 0.38 + place * thickness
            outline = pg.mkPen(theme.color("faint")) if len(splits) == 1 else pg.mkPen(None)
            self.addItem(pg.BarGraphItem(x0=0, y0=tops, width=lengths, height=thickness, brushes=brushes, pen=outline))
            longest = max(longest, lengths.max(initial=0))
        self.getAxis("left").setTicks([[(place, name[:18]) for place, (_, name, _) in enumerate(classes)]])
        self.getAxis("left").setWidth(
            8 + max((self.fontMetrics().horizontalAdvance(name[:18]) for _, name, _ in classes), default=0)
        )
        self.setLabel("bottom", "files" if measure == "files" else "% of the split's labelled pixels")
        self.setRange(xRange=(0, longest * 1.04), yRange=(-0.6, len(classes) - 0.4), padding=0)
        self.setFixedHeight(56 + len(classes) * max(20, 7 * len(splits)))

    def _pick(self, click: Any) -> None:
        place = round(self.getViewBox().mapSceneToView(click.scenePos()).y())
        if 0 <= place < self._count:
            self.picked.emit(place)


def legend(statistics: Statistics) -> str:
    """Returns the legend as HTML, which is safe since splits only ever have our own names."""
    splits = statistics.by_split if len(statistics.by_split) > 1 else ()
    return " &nbsp; ".join(
        f"<span style='color: {_SPLIT_COLORS[split]}'>■</span> {split or 'no split'}" for split in splits
    )


class SizeChart(Chart):
    picked = Signal(object)
    """The user clicked this height and width."""

    def __init__(self) -> None:
        super().__init__("Image sizes")
        self.setFixedHeight(210)
        self.setLabel("left", "height")
        self.setLabel("bottom", "width")
        for side in ("left", "bottom"):
            self.getAxis(side).enableAutoSIPrefix(False)

    def show_sizes(self, sizes: dict[tuple[int, int], int]) -> None:
        self.start_over()
        fill = theme.color("link")
        fill.setAlpha(160)
        spots = [{"pos": size[::-1], "size": 9 + 2 * math.log2(n), "data": (*size, n)} for size, n in sizes.items()]
        dots = pg.ScatterPlotItem(spots, brush=fill, pen=None, hoverable=True, tip=_describe_dot)
        dots.sigClicked.connect(lambda _, points: self.picked.emit(tuple(points[0].data())[:2]))
        self.addItem(dots)
        self.setRange(
            **{axis: _around([size[at] for size in sizes] or [0]) for at, axis in enumerate(("yRange", "xRange"))}
        )


def _around(sides: list[int]) -> tuple[float, float]:
    margin = max(4, 0.12 * (max(sides) - min(sides)))
    return min(sides) - margin, max(sides) + margin


def _describe_dot(x: float, y: float, data: tuple[int, int, int]) -> str:
    return f"{data[0]} high × {data[1]} wide: {data[2]:,}"


class LocationChart(Chart):
    def __init__(self) -> None:
        super().__init__("Where in the frame the class lies")
        self.setFixedHeight(210)
        self.invertY(True)
        self.setAspectLocked(True)
        self.viewport().unsetCursor()
        for side in ("left", "bottom"):
            self.hideAxis(side)

    def show_map(self, rgb: Any, size: tuple[int, int]) -> None:
        self.start_over()
        self.addItem(pg.ImageItem(rgb, axisOrder="row-major", autoLevels=False, rect=(0, 0, size[1], size[0])))
        self.setRange(xRange=(0, size[1]), yRange=(0, size[0]), padding=0)
