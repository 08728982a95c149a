"""The Review page has a tab for each way to find wrong labels. Each tab is a page of its own."""

from PySide6.QtWidgets import QStackedWidget, QTabBar

from inspector.gui.correcting.editor import MaskEditor
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.widgets import STRETCH, column, framed, row
from inspector.gui.pages.compare.tab import PredictionsTab
from inspector.gui.pages.page import Page
from inspector.gui.pages.review.suspects import SuspectsTab
from inspector.gui.state.workspace import Workspace


class ReviewPage(Page):
    def __init__(self, workspace: Workspace, actions: Actions, editor: MaskEditor) -> None:
        super().__init__(workspace)
        self.parts: dict[str, Page] = {
            "Suspects": SuspectsTab(workspace, actions, editor),
            "Predictions": PredictionsTab(workspace, actions),
        }
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setObjectName("subTabs")
        self.tabs.setAccessibleName("Ways to review")
        stack = QStackedWidget()
        for name, part in self.parts.items():
            self.tabs.addTab(name)
            stack.addWidget(part)
            part.status.connect(self.status)
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        self.setLayout(column(framed(row(self.tabs, STRETCH), "topBar"), stack, spacing=0))

    def show_part(self, name: str) -> Page:
        self.tabs.setCurrentIndex(list(self.parts).index(name))
        return self.parts[name]
