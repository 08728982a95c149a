"""The main window has a top bar, the pages and a status bar."""

from functools import partial
from typing import cast

from PySide6.QtCore import QEvent, QMargins, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QFrame, QMainWindow, QMenu, QStackedWidget, QTabBar, QWidget

from inspector.gui.correcting.editor import MaskEditor
from inspector.gui.dialogs.base import show_keys, withdraw_questions
from inspector.gui.kit.actions import PAGES, REVIEW_ACTIONS, Actions
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import (
    ElidedLabel,
    Growing,
    action_button,
    button,
    column,
    framed,
    keep_arrow_keys,
    label,
    literal,
    menu_button,
    restyle,
    row,
    tip,
)
from inspector.gui.pages.inspect.page import InspectPage
from inspector.gui.pages.page import Page
from inspector.gui.shell.announcements import Announcements
from inspector.gui.shell.arrangement import restore_arrangement, save_arrangement
from inspector.gui.shell.banner import Banner
from inspector.gui.shell.history import History
from inspector.gui.shell.opener import Opener, Start
from inspector.gui.shell.status import StatusBar
from inspector.gui.shell.welcome import Welcome
from inspector.gui.state.jobs import Jobs
from inspector.gui.state.loading import Loading
from inspector.gui.state.questions import Questions
from inspector.gui.state.review import Review
from inspector.gui.state.workspace import Workspace
from inspector.storage import absolute, resource
from inspector.storage.writing import flush
from inspector.work import Work

TITLE = "Dataset Inspector"
_PREFERRED_SIZE = QSize(1440, 900)
_FRAME = QMargins(8, 40, 8, 8)  # The window manager adds up to this much, and only tells once the window shows.
_BADGE_WIDTH = 34
_MOST_MASK_SETS_WIDTH, _BUTTON_PADDING = 200, 24


class Window(QMainWindow):
    def __init__(self, work: Work) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(self, work)
        self.commands = Actions(self)
        self.loading = Loading(workspace)
        self.review = Review(workspace)
        self.questions = Questions(workspace)
        self.opener = Opener(self, workspace, self.loading, self.commands)
        central = QFrame()
        self.banner = Banner(self)
        self._history = History(workspace, self.commands)
        self.mask_editor = MaskEditor(self, workspace, self.commands)  # It follows an undo once that is done.
        self._announcements = Announcements(
            workspace, self.loading, self.questions, self.opener, self.commands, self.banner
        )
        self._discards_edits = False
        self.status = StatusBar(workspace)
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.badge = label(role="badge")
        self.badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.badge.setFixedSize(_BADGE_WIDTH, 16)  # It keeps its room while empty, so that the tabs never move.
        self.badge.setAccessibleName("Errors and warnings")
        self._name, self._summary = ElidedLabel("strong"), ElidedLabel("dim")
        self.mask_sets = menu_button("Masks", QMenu(self))
        self.mask_sets.hide()
        self._excluded: set[str] | None = None
        """The summary counts these files."""
        self._stack = QStackedWidget()
        self._welcome = Welcome(workspace, self.commands)
        self._stack.addWidget(self._welcome)
        self._pages: dict[str, Page] = {}
        central.setLayout(column(self._top_bar(), self._stack, spacing=0))
        self.setCentralWidget(central)
        self.setStatusBar(self.status)
        self.setWindowTitle(TITLE)
        self.setWindowIcon(QIcon(str(resource("icon.svg"))))
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().shrunkBy(_FRAME).boundedTo(_PREFERRED_SIZE))
        self._connect()
        for name in REVIEW_ACTIONS:  # They share keys with the grid's, and their page is built later.
            self.commands[name].setEnabled(False)
        self.page("Inspect")  # It has to see the first dataset arrive.
        self._show_current_page()
        self._enable_commands()
        self._show_findings_count()
        restore_arrangement(self, self._inspect, self.commands)

    @property
    def _inspect(self) -> InspectPage:
        return cast(InspectPage, self.page("Inspect"))

    def page(self, name: str) -> Page:
        """Returns a page, which is imported and built on first use so that the start is quick."""
        if name not in self._pages:
            self._pages[name] = page = self._build(name)
            page.status.connect(self.status.show_readout)
            for tabs in page.findChildren(QTabBar):
                keep_arrow_keys(tabs)
            self._stack.addWidget(page)
        return self._pages[name]

    def show_page(self, name: str) -> None:
        self.tabs.setCurrentIndex(PAGES.index(name))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        self.opener.start(Start(absolute(path)))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.workspace.catch_up()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self._discards_edits or self.opener.is_saved(otherwise=self._discard_and_close)):
            event.ignore()
            return
        save_arrangement(self, self._inspect, self.commands)
        self.hide()  # A job may take a moment to stop.
        for jobs in self.findChildren(Jobs):
            jobs.close()
        for page in self._pages.values():
            page.shut_down()
        self.mask_editor.shut_down()
        if self.workspace.document:
            flush(self.workspace.document.path)

    def _discard_and_close(self) -> None:
        self._discards_edits = True
        self.close()

    def _build(self, name: str) -> Page:
        if name == "Overview":
            from inspector.gui.pages.overview.page import OverviewPage

            return OverviewPage(self.workspace, self.commands, self.review, self.questions)
        if name == "Review":
            from inspector.gui.pages.review.page import ReviewPage

            return ReviewPage(self.workspace, self.commands, self.mask_editor)
        if name == "Batches":
            from inspector.gui.pages.batches.page import BatchesPage

            return BatchesPage(self.workspace)
        if name == "Export":
            from inspector.gui.pages.export.page import ExportPage

            return ExportPage(self.workspace)
        return InspectPage(self.workspace, self.commands, self.review, self.mask_editor)

    def _top_bar(self) -> QWidget:
        for name in PAGES:
            self.tabs.addTab(name)
        self.tabs.setAccessibleName("Pages")
        self.tabs.setTabButton(PAGES.index("Overview"), QTabBar.ButtonPosition.RightSide, self.badge)
        hint = "Preview and write a dataset that is ready to train"
        self._export_button = export = button("Export…", partial(self.show_page, "Export"), "primary", hint)
        open_folder = action_button(self.commands["open"])
        history = Growing(self._history.buttons)
        layout = row(open_folder, self._name, self._summary, self.mask_sets, self.tabs, history, export, spacing=8)
        layout.insertSpacing(4, 8)
        layout.setContentsMargins(12, 0, 12, 0)
        return framed(layout, "topBar")

    def _connect(self) -> None:
        workspace = self.workspace
        self.commands.on(quit=self.close)
        self.commands.on(keys=partial(show_keys, self, self.commands), explain=self._explain)
        self.commands.on(doctor=self._check_installation, about=self._about)
        self.commands.on(**{name: partial(self.show_page, name) for name in PAGES})
        self.tabs.currentChanged.connect(self._show_current_page)
        self.commands.on(save_report=self._save_report, take_masks=self._take_masks)
        self.loading.decoded_more.connect(self.review.early.take_decoded)
        self.review.changed.connect(self._show_findings_count)
        self.questions.first_asked.connect(self._announce_questions)
        workspace.page_wanted.connect(self.show_page)
        self.loading.failed.connect(lambda: self._inspect.viewer.yuv_bar.take_back())
        workspace.problem.connect(self.banner.warn)
        workspace.news.connect(self.banner.inform)
        workspace.focus.sample_changed.connect(self.banner.hide_news)
        workspace.masks_changed.connect(self.banner.hide_news)
        self.tabs.currentChanged.connect(self.banner.hide_news)
        workspace.opened.connect(partial(withdraw_questions, self))
        workspace.opened.connect(self._show_current_page)
        workspace.opened.connect(self._show_dataset)
        workspace.opened.connect(self._show_findings_count)
        workspace.changed.connect(self._enable_commands)
        workspace.changed.connect(self._show_summary)
        self.mask_sets.menu().aboutToShow.connect(self._tick_mask_set)
        workspace.focus.wanted_in_sight.connect(partial(self.show_page, "Inspect"))
        self.questions.mask_set_chosen.connect(self.opener.answer_mask_set)

    def _save_report(self) -> None:
        from inspector.gui.pages.overview.page import save_report

        if self.review.report is not None:
            save_report(self, self.workspace, self.review.report)

    def _take_masks(self) -> None:
        from inspector.gui.dialogs.edited_masks import choose_edited_masks

        choose_edited_masks(self, self.workspace)

    def _about(self) -> None:
        from inspector.gui.dialogs.about import show_about

        show_about(self)

    def _explain(self) -> None:
        from inspector.gui.dialogs.explain import ExplainDialog

        ExplainDialog(self, self.workspace)

    def _check_installation(self) -> None:
        from inspector.gui.dialogs.doctor import DoctorDialog

        DoctorDialog(self, self.workspace.jobs)

    def _show_current_page(self) -> None:
        self.status.readout.clear()
        is_open = self.workspace.document is not None
        name = PAGES[self.tabs.currentIndex()]
        if name == "Overview":
            self._announcements.withdraw_questions()
        self.tabs.setEnabled(is_open)
        self._export_button.setEnabled(is_open and name != "Export")
        self._stack.setCurrentWidget(self.page(name) if is_open else self._welcome)

    def _show_dataset(self) -> None:
        dataset = self.workspace.dataset
        self.setWindowTitle(f"{dataset.name} – {TITLE}")
        self._name.setText(dataset.name)
        self._name.setToolTip(tip(dataset.source.path))
        self._list_mask_sets()

    def _show_summary(self) -> None:
        dataset, excluded = self.workspace.dataset, self.workspace.excluded
        if excluded is self._excluded:
            return
        self._excluded, sets, summary = excluded, dataset.mask_sets, dataset.summary
        if count := len(set(self.workspace.project.corrections.excluded).intersection(dataset.sample_keys)):
            summary += f", {count:,} excluded"
        only_set = f" · masks: {sets[0]}" if len(sets) == 1 and sets[0].casefold() != "masks" else ""
        self._summary.setText(summary + only_set)
        self._summary.setToolTip(tip("\n".join(map(for_window, [summary, *dataset.notes]))))

    def _announce_questions(self) -> None:
        if PAGES[self.tabs.currentIndex()] != "Overview":
            self._announcements.announce_questions()

    def _list_mask_sets(self) -> None:
        names, menu = self.workspace.dataset.mask_sets, self.mask_sets.menu()
        menu.clear()
        for name in names:
            menu.addAction(literal(name), partial(self.opener.switch_mask_set, name)).setCheckable(True)
        if names:
            metrics, texts = self.mask_sets.fontMetrics(), [f"Masks: {name} ▾" for name in names]
            width = min(max(map(metrics.horizontalAdvance, texts)) + 1, _MOST_MASK_SETS_WIDTH)
            self.mask_sets.setFixedWidth(width + _BUTTON_PADDING)  # Or another set's name would move the tabs.
            self.mask_sets.setText(literal(metrics.elidedText(texts[0], Qt.TextElideMode.ElideMiddle, width)))
            self.mask_sets.setToolTip(tip(f"The masks in use are {names[0]}. Choose another set."))
        self.mask_sets.setVisible(len(names) > 1)

    def _tick_mask_set(self) -> None:
        """Ticks the set in use, which is the first. A click may have ticked one that then failed to open."""
        for at, action in enumerate(self.mask_sets.menu().actions()):
            action.setChecked(at == 0)

    def _show_findings_count(self) -> None:
        report = self.review.report
        count = sum(finding.severity != "note" for finding in report or ())
        if report is None:
            text, role, hint = "…" if self.workspace.document else "", "dim", "The check has not ended"
        elif count:
            text, role, hint = str(count), "badge" if report.ok else "errorBadge", report.summary
        else:
            text, role, hint = "✓", "dim", report.summary
        self.badge.setText(text)
        restyle(self.badge, "role", role)
        self.tabs.setTabToolTip(PAGES.index("Overview"), hint)
        self.commands["save_report"].setEnabled(report is not None)

    def _enable_commands(self) -> None:
        for name in ("save_project", "rescan"):
            self.commands[name].setEnabled(self.workspace.document is not None)
        self.commands["take_masks"].setEnabled(self.workspace.dataset.has_masks)
