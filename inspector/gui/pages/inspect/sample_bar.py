"""The sample bar says which samples are selected and what is known of them, and has the buttons that mark them."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QToolButton, QWidget

from inspector.basics.wording import counted
from inspector.gui.kit.actions import Actions
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import ElidedLabel, Growing, action_button, button, column, literal, restyle, row, tip
from inspector.gui.pages.grid.commands import MARKING, MarkCommands
from inspector.gui.state.review import Review
from inspector.gui.state.workspace import Workspace

_TAG_WIDTH = 90


class SampleBar(QWidget):
    def __init__(self, workspace: Workspace, actions: Actions, review: Review, commands: MarkCommands) -> None:
        super().__init__()
        self._workspace, self._review, self._commands = workspace, review, commands
        self._exclude = actions["exclude"]
        self.text = ElidedLabel(cut=Qt.TextElideMode.ElideRight)
        self.count = ElidedLabel("strong", Qt.TextElideMode.ElideRight)
        self.count.setContentsMargins(4, 0, 0, 0)
        self.export_only = button("Export", partial(commands.export_by_tag, True), "link")
        self.export_without = button("Export", partial(commands.export_by_tag, False), "link")
        self.text.setMinimumHeight(self.export_only.sizeHint().height())  # So that nothing moves when they appear.
        buttons = {name: action_button(actions[name]) for name in ("select_all", *MARKING)}
        buttons["move_to_split"].setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        facts = row(Growing(self.text), self.export_only, self.export_without, spacing=2)
        marks = row(buttons["select_all"], Growing(self.count), *(buttons[name] for name in MARKING), spacing=4)
        self._layout = column(facts, marks, margin=(8, 0, 8, 6), spacing=0)
        self.setLayout(self._layout)
        commands.changed.connect(self._refresh)
        review.changed.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_count()

    def _show_count(self) -> None:
        count = self._commands.count
        whole = f"{counted(count, 'sample')} selected"
        self._layout.activate()  # A button's text may just have changed.
        fits = self.count.fontMetrics().horizontalAdvance(whole) <= self.count.contentsRect().width()
        self.count.setText(whole if fits else f"{count:,} selected")

    def _refresh(self) -> None:
        first, count, marks = self._commands.first, self._commands.count, self._commands.shared_marks
        self._exclude.setIconText("Excluded" if marks.is_excluded else "Exclude")
        self._show_count()
        self._offer_export(self._commands.shared_tag)
        findings = self._review.badges_of(first) if first and count == 1 else []
        if first and count == 1:
            parts = [first.name, *marks.phrases, *(finding.title for finding in findings)]
            lines = [*first.ids, *marks.phrases, *(for_window(finding.message) for finding in findings)]
        elif first:
            shared = [f"All {phrase}" for phrase in marks.phrases]
            parts = lines = shared or [f"{first.name} and {count - 1:,} more"]
        else:
            sample = self._workspace.focus.sample
            parts = lines = [f"The filters hide {sample.name}"] if sample else []
        self.text.setText(" · ".join(dict.fromkeys(parts)))
        self.text.setToolTip(tip("\n".join(lines)) if lines else "")
        restyle(self.text, "role", findings[0].severity if findings else "dim")

    def _offer_export(self, tag: str | None) -> None:
        shown = self.fontMetrics().elidedText(tag or "", Qt.TextElideMode.ElideRight, _TAG_WIDTH)
        for link, word, effect in ((self.export_only, "only", "take"), (self.export_without, "without", "leave out")):
            link.setText(literal(f"Export {word} “{shown}”…"))
            link.setAccessibleName(f"Export {word} {tag}")
            link.setToolTip(tip(f"Open the Export page, and {effect} all samples tagged {tag}"))
            link.setVisible(tag is not None)
