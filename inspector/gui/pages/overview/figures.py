"""The right half of the page shows the charts and the numbers for training."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from inspector.basics.wording import counted, spelled_size
from inspector.gui.kit.widgets import STRETCH, Choice, Growing, button, card, column, framed, label, row
from inspector.gui.pages.overview.charts import MOST_BARS, ClassChart, LocationChart, SizeChart, legend
from inspector.gui.state.focus import Selection
from inspector.gui.state.workspace import Workspace
from inspector.labeling.statistics import Statistics
from inspector.scanning import Scan
from inspector.viewing.coloring import heat


class Figures(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._statistics: Statistics | None = None
        self._measure, self._located = "pixels", 1
        self.classes, self.sizes, self.location = ClassChart(), SizeChart(), LocationChart()
        self.measure = Choice("Measure", {"pixels": "pixels", "files": "files"}, self._set_measure)
        self.located = Choice("Class", {}, self._locate)
        self._title = label("Classes", "heading")
        self._legend = label(role="dim")
        self._legend.setTextFormat(Qt.TextFormat.RichText)
        self.code = label(role="code", wrap=True)
        self._class_part = framed(
            column(row(self._title, STRETCH, self._legend, self.measure, spacing=12), self.classes)
        )
        self._location_part = framed(column(row(label("Where", "heading"), self.located), self.location))
        sizes_title = label("Image sizes", "heading")
        sizes_title.setMinimumHeight(self.located.sizeHint().height())
        pair = row(Growing(framed(column(sizes_title, self.sizes))), Growing(self._location_part), spacing=18)
        numbers = column(
            row(label("For training", "heading"), STRETCH, button("Copy as code", self._copy)),
            card(column(self.code, margin=10)),
        )
        self._numbers_part = framed(numbers)
        self.targets = label(wrap=True)
        self._target_part = framed(column(label("Targets", "heading"), self.targets))
        self.setLayout(column(self._class_part, self._target_part, pair, self._numbers_part, spacing=16))
        self.classes.picked.connect(self._show_class)
        self.sizes.picked.connect(self._show_size)

    def show_statistics(self, statistics: Statistics) -> None:
        self._statistics = statistics
        classes, has_masks = statistics.classes, statistics.coverage.scan.dataset.has_masks
        self._class_part.setVisible(bool(classes))
        self._location_part.setVisible(bool(classes) and has_masks)
        self.measure.setVisible(has_masks)
        self._title.setText(
            "Classes" if len(classes) <= MOST_BARS else f"The first {MOST_BARS} of {len(classes):,} classes"
        )
        self._legend.setText(legend(statistics))
        self._set_measure(self._measure)
        self.sizes.show_sizes(statistics.coverage.scan.sizes)
        self.located.set_options({place: name for place, (_, name, _) in enumerate(classes[:1000])})
        if classes and has_masks:
            self._locate(min(self._located, len(classes) - 1))
        self.code.setText(statistics.code().strip())
        self._numbers_part.setVisible(bool(self.code.text()))
        self.targets.setText(_describe_targets(statistics.coverage.scan))
        self._target_part.setVisible(bool(self.targets.text()))

    def _set_measure(self, measure: str) -> None:
        assert self._statistics
        self._measure = measure
        self.classes.show_classes(self._statistics, measure if self._workspace.dataset.has_masks else "files")

    def _locate(self, place: int) -> None:
        assert self._statistics
        self._located = place
        index, _, color = self._statistics.classes[place]
        self.located.show_value(place)
        self.location.show_map(
            heat(self._statistics.location(index), color), next(iter(self._workspace.scan.sizes), (3, 4))
        )

    def _copy(self) -> None:
        QApplication.clipboard().setText(f"{self.code.text()}\n")

    def _show_class(self, place: int) -> None:
        assert self._statistics
        workspace, (index, name, _) = self._workspace, self._statistics.classes[place]
        if workspace.dataset.has_masks:
            workspace.focus.show_holders(f"With {name}", workspace.coverage, Selection(frozenset([index])))
        else:
            workspace.focus.show_label(f"With {name}", name)

    def _show_size(self, size: tuple[int, int]) -> None:
        images = enumerate(self._workspace.scan.images)
        sized = (at for at, image in images if image.header and image.header.size == tuple(size))
        self._workspace.focus.show_found(spelled_size(size), lambda: sized)


def _describe_targets(scan: Scan) -> str:
    if counts := scan.box_counts:
        boxes = counted(sum(count * tables for count, tables in counts.items()), "box")
        span = f"from {min(counts):,} to {max(counts):,}" if len(counts) > 1 else f"{min(counts):,}"
        return f"{boxes} in {counted(len(scan.tables), 'table')}, {span} per image."
    if pictures := len(scan.pictures):
        odd = f", except for {len(scan.odd_scales):,}" if scan.odd_scales else ""
        return f"{counted(pictures, 'picture')} at {scan.target_scale:g} times the images' size{odd}."
    return ""
