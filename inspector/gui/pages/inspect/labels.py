"""Lists the classes of a classification dataset, in place of the palette."""

from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from inspector.gui.kit.widgets import column, label
from inspector.gui.state.workspace import Workspace


class LabelPanel(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._workspace = workspace
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName("Classes")
        self.table.setHeaderLabels(["Index", "Class", "Images"])
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(0, 56)
        self.table.setColumnWidth(2, 64)
        self._origin = label(role="dim", wrap=True)
        self.setLayout(column(label("Classes", "heading"), self._origin, self.table, margin=10))
        self.table.itemClicked.connect(self._show_class)
        self.table.itemActivated.connect(self._show_class)
        workspace.opened.connect(self._fill)

    def _fill(self) -> None:
        dataset = self._workspace.dataset
        counts = dataset.label_counts
        self.table.clear()
        self.table.addTopLevelItems(
            [QTreeWidgetItem([str(i), name, f"{counts[name]:,}"]) for name, i in dataset.classes.items()]
        )
        origin = (
            "The classes are numbered as ImageFolder does it."
            if dataset.in_class_folders
            else "The classes come from the table of labels."
        )
        self._origin.setText(f"{origin} Click a class to see its images.")

    def _show_class(self, item: QTreeWidgetItem) -> None:
        self._workspace.focus.show_label(item.text(1), item.text(1))
