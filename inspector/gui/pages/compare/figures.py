"""The figures are the IoU by class, the confusion matrix and its largest cells. Each leads to a list of samples."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from inspector.comparing import Comparison
from inspector.comparing.comparison import ClassScore, Mistake, Subject, spelled_iou
from inspector.gui.kit.widgets import Growing, column, framed, label
from inspector.gui.pages.compare.matrix import Matrix
from inspector.gui.pages.compare.notes import Notes
from inspector.gui.pages.compare.results import Compared
from inspector.gui.pages.compare.tables import Row, Table
from inspector.gui.state.workspace import Workspace

_NOTES = 3


class Figures(QWidget):
    chosen = Signal(object)
    """The user wants the samples of this subject."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._class_rows: list[Subject] = []
        self._mistake_rows: list[Subject] = []
        self.classes, self.mistakes = Table("IoU by class"), Table("Largest confusions")
        self.matrix, self.notes = Matrix(), Notes(workspace)
        legend = label("Rows are labels, and columns predictions. A number is a percentage of its row.", "small", True)
        parts = {
            "Classes": self.classes,
            "Confusion matrix": framed(column(Growing(self.matrix), legend, spacing=2)),
            "Largest confusions": self.mistakes,
            "Notes": self.notes,
        }
        self.tabs, stack = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False), QStackedWidget()
        self.tabs.setObjectName("subTabs")
        self.tabs.setAccessibleName("Figures")
        for name, part in parts.items():
            self.tabs.addTab(name)
            stack.addWidget(part)
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        self.classes.chosen.connect(lambda row: self.chosen.emit(self._class_rows[row]))
        self.mistakes.chosen.connect(lambda row: self.chosen.emit(self._mistake_rows[row]))
        self.matrix.chosen.connect(self.chosen)
        self.setLayout(column(self.tabs, column(stack, margin=(8, 0, 4, 4)), spacing=4))

    def show_figures(self, compared: Compared | None) -> None:
        comparison = compared.comparison if compared else None
        present = (own for own in (comparison.classes if comparison else ()) if own.iou is not None)
        classes = sorted(present, key=lambda own: own.iou or 0)
        rows = [_all_row(comparison), *map(_class_row, classes)] if comparison else []
        self._class_rows = [None, *(own.index for own in classes)]
        self.classes.show_rows(("Class, worst first", "IoU", "Labelled pixels"), len(rows), rows.__getitem__)
        mistakes = [_mistake_row(compared.comparison, own) for own in compared.mistakes] if compared else []
        self._mistake_rows = [own.cell for own in compared.mistakes] if compared else []
        self.mistakes.show_rows(("Confusion", "Pixels"), len(mistakes), mistakes.__getitem__)
        self.matrix.cells.fill(comparison)
        count = self.notes.show_notes(compared)
        self.tabs.setTabText(_NOTES, f"Notes ({count:,})" if count else "Notes")

    def show_notes(self) -> None:
        self.tabs.setCurrentIndex(_NOTES)

    def mark(self, subject: Subject) -> None:
        for table, subjects in ((self.classes, self._class_rows), (self.mistakes, self._mistake_rows)):
            table.mark(subjects.index(subject) if subject in subjects else -1)
        self.matrix.mark(subject)


def _all_row(comparison: Comparison) -> Row:
    return Row(("All classes", spelled_iou(comparison.mean_iou), f"{comparison.matrix.sum():,}"))


def _class_row(own: ClassScore) -> Row:
    return Row((own.name, spelled_iou(own.iou), f"{own.labelled_pixels:,}"), own.color)


def _mistake_row(comparison: Comparison, own: Mistake) -> Row:
    return Row((comparison.title(own.cell), f"{own.pixels:,}"), comparison.palette.by_index[own.cell.label].color)
