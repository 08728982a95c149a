"""The notes say what was guessed about the predictions, let the user answer, and list the files that were left out."""

from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from inspector.basics.decisions import Decision
from inspector.basics.wording import listed
from inspector.comparing.problems import Problem
from inspector.gui.kit.flow import Flow
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, button, card, column, label, refill, scrolling, tip
from inspector.gui.pages.compare.results import Compared
from inspector.gui.state.workspace import Workspace


class Notes(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._cards = column()
        self.setLayout(column(scrolling(self._cards)))

    def show_notes(self, compared: Compared | None) -> int:
        """Shows the open questions first, and returns how many notes need a look."""
        if compared is None:
            refill(self._cards)
            return 0
        predictions = compared.comparison.predictions
        urgent = [
            *(self._question(decision) for decision in predictions.decisions if not decision.sure),
            *map(self._dataset_question, predictions.context.account.unsure),
            *map(self._warning, compared.warnings),
        ]
        settled = (self._question(decision) for decision in predictions.decisions if decision.sure)
        refill(self._cards, *urgent, *settled, STRETCH)
        return len(urgent)

    def _question(self, decision: Decision) -> QFrame:
        answers = []
        for answer in decision.answers:
            title, is_chosen = decision.title(answer), answer == decision.chosen
            answers.append(
                button(title, partial(self._answer, decision, answer), "primary" if is_chosen else None, title)
            )
        has_choice = bool(decision.others or not decision.sure)
        return self._card(decision, Flow(answers if has_choice else ()))

    def _dataset_question(self, decision: Decision) -> QFrame:
        show = partial(self._workspace.page_wanted.emit, "Overview")
        return self._card(decision, Flow([button("Answer in Overview", show)]))

    def _card(self, decision: Decision, answers: Flow) -> QFrame:
        status = f"{'In use' if decision.sure else 'Our guess'}: {decision.title(decision.chosen)}"
        texts = (
            label(decision.question.text, "strong", wrap=True),
            label(status, None if decision.sure else "warning", wrap=True),
            label(for_window(decision.reason, self._workspace.dataset), "dim", wrap=True),
        )
        return card(column(*texts, answers, margin=10, spacing=6), "plain" if decision.sure else "warning")

    def _warning(self, problem: Problem) -> QFrame:
        text = label(for_window(problem.summary, self._workspace.dataset), wrap=True)
        text.setToolTip(tip(listed(problem.files, 20, "\n")))
        return card(column(text, margin=10), "warning")

    def _answer(self, decision: Decision, answer: str) -> None:
        self._workspace.set("Answer on the predictions", {f"review.{decision.question.keyword}": answer})
