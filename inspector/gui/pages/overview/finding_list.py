"""The list shows findings as cards with pictures. A card lasts as long as its finding, and changes in place."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from inspector.findings import Finding
from inspector.findings.differences import Drawing
from inspector.findings.examples import Example, draw_example, examples_of
from inspector.gui.dialogs.groups import GroupDialog
from inspector.gui.kit import painting
from inspector.gui.kit.gallery import Gallery, Tile
from inspector.gui.kit.widgets import column, tip
from inspector.gui.pages.finding_cards import FindingCard, show_samples
from inspector.gui.state.jobs import Jobs
from inspector.gui.state.workspace import Workspace
from inspector.inspection.fixing import entries_at_issue
from inspector.work import Work

_EXAMPLES = 4
_TALLEST = 96
_TILE_SHAPE = (2, 3)


class _Pictures(Gallery):
    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__("Examples", _TALLEST, _EXAMPLES)
        self._workspace, self._jobs = workspace, jobs
        self._finding: Finding | None = None
        self.examples: list[Example] = []
        self._drawn_for: object = None
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._open)

    def show_finding(self, finding: Finding) -> None:
        workspace, self._finding = self._workspace, finding
        examples, context = examples_of(finding, workspace.dataset, _EXAMPLES), workspace.inspection.context
        if examples != self.examples:
            self.examples = examples
            self._show([Drawing()] * len(examples))
            self.setToolTip(tip("\n".join(example.sample.image for example in examples)))
        colors = workspace.palette if any(example.with_labels for example in examples) else None
        drawn_for = (examples, colors, bool(finding.remedies), context.corrections.orientation)
        if examples and drawn_for != self._drawn_for:
            self._drawn_for, coverage = drawn_for, workspace.coverage

            def draw(work: Work) -> list[Drawing]:
                entries = entries_at_issue(finding, coverage)
                return [draw_example(example, context, entries) for example in examples]

            self._jobs.start(
                self, draw, self._show, lambda error: self._show([Drawing(text="no picture")] * len(examples))
            )

    def _show(self, drawings: list[Drawing]) -> None:
        tiles = [
            Tile(
                example.sample.name,
                None if drawing.picture is None else painting.to_qimage(drawing.picture),
                notice=drawing.text,
                boxes=drawing.boxes,
            )
            for example, drawing in zip(self.examples, drawings, strict=False)
        ]
        self.show_tiles(tiles, _TILE_SHAPE)

    def _open(self, place: int) -> None:
        assert self._finding
        example, workspace = self.examples[place], self._workspace
        if example.group is not None:
            GroupDialog(self, workspace, self._finding, example.group)
        elif positions := workspace.dataset.positions([example.sample.image]):
            workspace.focus.show_sample(positions[0])
            show_samples(self._finding, workspace)
        else:
            workspace.hint.emit(f"{example.sample.image} is in no sample, so it cannot be opened.")


class FindingList(QWidget):
    def __init__(self, workspace: Workspace, dismiss: Callable[[Finding], object]) -> None:
        super().__init__()
        self._workspace, self._dismiss = workspace, dismiss
        self._jobs = Jobs(self, Work(), threads=1)  # One picture at a time leaves the check its speed.
        self._shown: dict[tuple[str, int], tuple[FindingCard, _Pictures]] = {}
        self._column = column()
        self.setLayout(self._column)
        workspace.closing.connect(partial(self.show_findings, (), False))

    @property
    def pictures(self) -> list[Gallery]:
        return [pictures for _, pictures in self._shown.values()]

    def show_findings(self, findings: Iterable[Finding], with_fixes: bool) -> None:
        before, self._shown, seen = self._shown, {}, Counter[str]()
        for place, finding in enumerate(findings):
            seen[finding.dismissal_key] += 1
            key = (finding.dismissal_key, seen[finding.dismissal_key])
            card, pictures = self._shown[key] = before.pop(key) if key in before else self._new_card()
            pictures.show_finding(finding)
            card.show_finding(finding, partial(self._dismiss, finding) if with_fixes else None)
            if self._column.indexOf(card) != place:
                self._column.removeWidget(card)
                self._column.insertWidget(place, card)
            card.show()
        for card, pictures in before.values():
            self._jobs.drop(pictures)
            self._column.removeWidget(card)
            card.hide()
            card.deleteLater()

    def _new_card(self) -> tuple[FindingCard, _Pictures]:
        pictures = _Pictures(self._workspace, self._jobs)
        return FindingCard(self._workspace, pictures), pictures
