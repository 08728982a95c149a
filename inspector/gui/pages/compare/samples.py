"""This panel lists the samples of a class or a cell, and shows one: image, label, prediction and difference."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter

from inspector.basics.wording import counted
from inspector.comparing import NO_CLASS, Comparison
from inspector.comparing.comparison import Cell, Ranking, Subject, spelled_iou
from inspector.comparing.pictures import CAPTIONS, Pictures
from inspector.gui.canvas.lineup import Lineup
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import ElidedLabel, Growing, button, column, framed, row
from inspector.gui.pages.compare.results import Results
from inspector.gui.pages.compare.tables import Row, Table
from inspector.gui.state.workspace import Workspace


class Samples(QSplitter):
    readout = Signal(str)

    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self._workspace, self._results = workspace, results
        self._comparison: Comparison | None = None
        self._ranking: Ranking | None = None
        self._pictures: Pictures | None = None
        self._wanted_image: str | None = None
        """This sample stays in sight when the comparison is made anew."""
        self.lineup, self.table = Lineup(list(CAPTIONS)), Table("Samples, worst first")
        self.title = ElidedLabel("strong")
        self._legend = ElidedLabel("small", Qt.TextElideMode.ElideRight)
        self._links = (
            button("Show in Inspect", self._inspect, "link", "Open this sample on the Inspect page  (Enter)"),
            button("Show all", self._show_all, "link", "Filter the Inspect page to these, to tag or exclude them"),
        )
        for pane in self.lineup.panes.values():
            pane.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.addWidget(framed(column(Growing(self.lineup), column(self._legend, margin=(12, 2, 8, 4)), spacing=0)))
        head = row(Growing(self.title), *self._links, margin=(4, 0, 0, 0))
        self.addWidget(framed(column(head, self.table, margin=(8, 4, 4, 0), spacing=0)))
        self.setStretchFactor(0, 1)
        self.setSizes([400, 160])
        self.table.chosen.connect(self._show_pictures)
        self.table.activated.connect(self._inspect)
        self.lineup.viewport.cursor_moved.connect(self._read_out)

    def show_subject(self, comparison: Comparison | None, subject: Subject) -> None:
        ranking = self._results.ranking.get(comparison, subject) if comparison else None
        if ranking is not self._ranking or comparison is not self._comparison:
            if self._ranking:
                is_kept = comparison is not None and self._ranking.subject == subject
                self._wanted_image = self._ranking[self.table.row].image if is_kept else None
            self._comparison, self._ranking = comparison, ranking
            self._list(subject)
        count = "…" if ranking is None else counted(len(ranking), "sample")
        self.title.setText(f"{comparison.title(subject)}: {count}" if comparison else "")
        self._legend.setText(_legend(comparison, subject) if comparison else "")
        self._show_pictures()

    def zoom(self, factor: float) -> None:
        self.lineup.viewport.zoom(factor, self.lineup.panes[CAPTIONS[0]].room)

    def _list(self, subject: Subject) -> None:
        ranking = self._ranking

        def row_at(rank: int) -> Row:
            assert ranking
            score = ranking[rank]
            return Row((score.sample.name, spelled_iou(score.iou), f"{score.pixels:,}"))

        numbers = ("Mean IoU" if subject is None else "IoU", "Wrong pixels")
        if isinstance(subject, Cell):
            numbers = ("IoU of the label", "Pixels in the cell")
        self.table.show_rows(("Sample, worst first", *numbers), len(ranking or ()), row_at)
        if ranking:
            self.table.mark((ranking.rank_of(self._wanted_image) or 0) if self._wanted_image else 0)
        for link in self._links:
            link.setEnabled(bool(ranking))

    def _show_pictures(self) -> None:
        ranking, drawn, pictures = self._ranking, self._results.pictures, None
        notice = "Reading…" if ranking is None else "No sample has such pixels."
        if ranking:
            pictures = drawn.get(self._comparison, ranking[self.table.row].sample, ranking.subject)
            notice = "" if pictures else for_window(drawn.error or "Reading…", self._workspace.dataset)
        before, self._pictures = self._pictures, pictures
        self.lineup.panes[CAPTIONS[0]].notice = notice
        if pictures is None:
            self.lineup.clear()
        elif pictures is not before:
            viewport, zoom = self.lineup.viewport, self.lineup.viewport.chosen_zoom
            self.lineup.show_pictures(pictures.by_caption)
            if pictures.spot:
                viewport.show_spot(pictures.spot)
            elif zoom:
                viewport.restore(zoom)

    def _read_out(self) -> None:
        position, pictures, parts = self.lineup.viewport.cursor, self._pictures, []
        if position is not None and pictures and self._comparison:
            x, y = math.floor(position.x()), math.floor(position.y())
            if 0 <= y < pictures.labels.shape[0] and 0 <= x < pictures.labels.shape[1]:
                label, predicted = int(pictures.labels[y, x]), int(pictures.predicted[y, x])
                name_of = self._comparison.name_of
                parts = [
                    f"x {x * pictures.step}   y {y * pictures.step}",
                    f"label: {'ignored' if label == NO_CLASS else name_of(label)}",
                    f"prediction: {name_of(None if predicted == NO_CLASS else predicted)}",
                ]
        self.readout.emit("      ".join(parts))

    def _inspect(self) -> None:
        if self._ranking:
            self._workspace.focus.inspect(self._ranking[self.table.row].sample)

    def _show_all(self) -> None:
        if (ranking := self._ranking) and self._comparison:
            images = (ranking.samples[at].image for at in ranking.positions)
            self._workspace.focus.show_files(self._comparison.title(ranking.subject), images)


def _legend(comparison: Comparison, subject: Subject) -> str:
    if subject is None:
        return "In the difference, wrong pixels are yellow."
    marked = comparison.title(subject) if isinstance(subject, Cell) else f"missed or false {comparison.title(subject)}"
    return f"In the difference, yellow is {marked}, and other wrong pixels are purple."
