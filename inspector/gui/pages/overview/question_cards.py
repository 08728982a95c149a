"""Shows each open question with a picture of every answer, and lists what was decided without asking."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QVBoxLayout, QWidget

from inspector.basics.decisions import Decision
from inspector.basics.wording import listed
from inspector.gui.kit import painting
from inspector.gui.kit.gallery import Gallery, Tile
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, Growing, button, card, column, label, refill, row, show_text, tip
from inspector.gui.state.questions import Questions
from inspector.gui.state.workspace import Workspace
from inspector.labeling.account import Account
from inspector.viewing.alternatives import Alternative, alternatives_of

_TALLEST = 170


class _Answer(QWidget):
    def __init__(self, decision: Decision, answer: str, questions: Questions) -> None:
        super().__init__()
        is_chosen, title = answer == decision.chosen, decision.title(answer)
        self._caption = ("In use" if decision.sure else "Our guess") if is_chosen else ""
        self.button = button(
            title, partial(questions.answer, decision, answer), "primary" if is_chosen else None, title
        )
        self.button.setMinimumWidth(1)  # Or a long name would widen the page.
        self.gallery = Gallery(f"Picture of {title}", _TALLEST, columns=1)
        self.gallery.setCursor(Qt.CursorShape.PointingHandCursor)
        self.gallery.show_tiles([Tile(self._caption, notice="Drawing…")], (2, 3))
        self.gallery.clicked.connect(self.button.click)
        self._legend = label(role="dim", wrap=True)
        self.setLayout(column(self.gallery, self.button, self._legend, STRETCH, spacing=4))

    def show_alternative(self, alternative: Alternative, workspace: Workspace) -> None:
        show_text(self._legend, for_window(alternative.legend, workspace.dataset))
        if (picture := alternative.picture) is None:
            self.gallery.show_tiles([Tile(self._caption, notice="No picture")], (2, 3))
        else:
            tile = Tile(self._caption, painting.to_qimage(picture), boxes=alternative.boxes)
            self.gallery.show_tiles([tile], picture.shape[:2])


class QuestionCard(QFrame):
    def __init__(self, decision: Decision, workspace: Workspace, questions: Questions) -> None:
        super().__init__()
        self.setProperty("card", "note" if decision.sure else "warning")
        self.answers = [_Answer(decision, answer, questions) for answer in decision.answers]
        grid = QGridLayout()
        grid.setSpacing(10)
        for place, answer in enumerate(self.answers):
            grid.addWidget(answer, *divmod(place, 2))
        for place in (0, 1):
            grid.setColumnStretch(place, 1)
        reason = label(for_window(decision.reason, workspace.dataset), wrap=True)
        self.setLayout(column(label(decision.question.text, "heading", wrap=True), reason, grid, margin=12))


class QuestionCards(QWidget):
    """The open questions stand in `asking`, which belongs above the findings. This widget lists the rest."""

    def __init__(self, workspace: Workspace, questions: Questions) -> None:
        super().__init__()
        self._workspace, self._questions = workspace, questions
        self.asking = column()
        self._settled = column()
        self.setLayout(self._settled)
        self._shown: Account | None = None
        self._reopened: Decision | None = None
        """The user wants to look at this settled question again."""
        self._jobs: list[tuple[str, int]] = []

    def refresh(self) -> None:
        account = self._questions.account
        if account != self._shown:
            self._shown, self._reopened = account, None
            self._fill(account or Account())

    def _reopen(self, decision: Decision) -> None:
        self._reopened = None if decision == self._reopened else decision
        self._fill(self._shown or Account())

    def _fill(self, account: Account) -> None:
        for job in self._jobs:
            self._workspace.jobs.drop(job)
        self._jobs.clear()
        refill(self.asking, *map(self._card, account.unsure))
        decided = [self._line(decision) for decision in account.decisions if decision.sure]
        unused = [self._unused(reason, files) for reason, files in account.unused]
        groups = (("How the dataset was read", decided), ("Unused files, and why", unused))
        refill(
            self._settled,
            *(card(column(label(title, "strong"), *lines, margin=12, spacing=6)) for title, lines in groups if lines),
        )

    def _card(self, decision: Decision) -> QuestionCard:
        workspace, question = self._workspace, QuestionCard(decision, self._workspace, self._questions)

        def show(alternatives: list[Alternative]) -> None:
            for answer, alternative in zip(question.answers, alternatives, strict=True):
                answer.show_alternative(alternative, workspace)

        self._jobs.append(("alternatives", len(self._jobs)))
        draw = partial(alternatives_of, decision, workspace.scan, workspace.project.palette)
        workspace.jobs.start(self._jobs[-1], draw, show)
        return question

    def _line(self, decision: Decision) -> QVBoxLayout:
        text = label(f"{decision.question.text} → {decision.title(decision.chosen)}", "dim", wrap=True)
        text.setToolTip(tip(decision.reason))
        line = row(Growing(text))
        if decision.others:
            line.addWidget(button("Change…", partial(self._reopen, decision), "link"))
        return column(line, *([self._card(decision)] if decision == self._reopened else []))

    def _unused(self, reason: str, files: list[str]) -> QWidget:
        others = f" (and {len(files) - 1:,} more like it)" if len(files) > 1 else ""
        line = label(f"{for_window(files[0], self._workspace.dataset)}: {reason}{others}", "dim", wrap=True)
        line.setToolTip(tip(listed(files, 20, "\n")))
        return line
