"""This view shows one group of copies, each with a button that keeps it, and their difference."""

from collections.abc import Callable
from functools import partial

from cachetools import LRUCache
from PySide6.QtGui import QKeySequence, QShortcut

from inspector.basics.errors import InspectorError
from inspector.basics.wording import counted, spelled_size
from inspector.dataset import Sample
from inspector.findings.differences import Comparison, Drawing, compare_copies
from inspector.findings.groups import Groups
from inspector.gui.canvas.board import Board, Cell
from inspector.gui.canvas.viewport import Viewport
from inspector.gui.kit.messages import for_window
from inspector.gui.kit.widgets import STRETCH, ElidedLabel, Growing, button, column, label, restyle, row, tip
from inspector.gui.state.workspace import Workspace
from inspector.labeling.context import Context
from inspector.scanning import Scan
from inspector.work import Work

MOST_SHOWN = 4
_Shown = tuple[Sample, ...]


class _Member(Cell):
    def __init__(self, number: int, viewport: Viewport, keep: Callable[[], object]) -> None:
        self.name, self.details, self.state = ElidedLabel("strong"), ElidedLabel("dim"), label()
        self.split = label(role="note")
        self.keep = button("Keep this one", keep)
        names = row(self.split, Growing(self.name), self.keep)
        footer = column(names, row(Growing(self.details), self.state), margin=(8, 5, 4, 5), spacing=3)
        super().__init__(f"Copy {number}", viewport, footer)
        self.pane.caption = str(number)
        QShortcut(QKeySequence(str(number)), self.keep, self.keep.click).setAutoRepeat(False)


class _Difference(Cell):
    def __init__(self, title: str, viewport: Viewport) -> None:
        self.text = label(wrap=True)
        super().__init__(title, viewport, column(self.text, STRETCH, margin=(8, 5, 4, 0), spacing=0))
        self.pane.caption = title


class Copies(Board):
    """This board shows a group's copies side by side or, of a large group, the first and a few of the others."""

    def __init__(self, workspace: Workspace, groups: Groups, keep: Callable[[Sample], object]) -> None:
        super().__init__(next(iter(workspace.scan.sizes), (3, 4)))
        self._workspace, self._groups = workspace, groups
        self._number, self._start = 0, 1
        self._shown: _Shown = ()
        self._with_labels = False
        self._comparisons = LRUCache[_Shown, Comparison](maxsize=3)
        self._in_sight: Comparison | None = None
        self._awaited: list[_Shown] = []
        self.members = [
            _Member(at + 1, self.viewport, partial(lambda at: keep(self._shown[at]), at)) for at in range(MOST_SHOWN)
        ]
        self.images, self.labels = (_Difference(f"{noun} difference", self.viewport) for noun in ("Image", "Label"))
        for cell in (*self.members, self.images, self.labels):
            cell.setParent(self)
            cell.hide()

    def show_group(self, number: int, start: int = 1) -> None:
        if number != self._number:
            self.viewport.fit()
        self._number, self._start, self._shown = number, start, self._part(number, start)
        self._in_sight = self._comparisons.get(self._shown)
        differences = [self.images, self.labels] if self._workspace.dataset.has_annotations else [self.images]
        if self._groups.are_relatives:  # Their labels differ rightly, and a turned image has no pixel in its place.
            differences = [self.images] if self._groups.finding.relation in ("frame", "near") else []
        self.show_cells([*self.members[: len(self._shown)], *differences])
        for place, (sample, member) in enumerate(zip(self._shown, self.members, strict=False)):
            member.split.setText(sample.split or "")
            member.split.setVisible(bool(sample.split))
            member.name.setText(sample.name.removeprefix(f"{sample.split}/"))
            member.name.setToolTip(tip("\n".join(sample.ids)))
            member.details.setText(_details(sample, self._workspace.scan))
            member.details.setToolTip(tip(member.details.text()))
            member.keep.setToolTip(tip(f"{self._groups.effect_of_keeping(number, sample)}  ({place + 1})"))
            member.keep.setText("Keep this split" if self._groups.are_relatives else "Keep this one")
            member.keep.setAccessibleName(f"Keep {sample.name}")
        following = self._groups.next_open(number, self._workspace.excluded)
        self._load([self._shown, *([] if following is None else [self._part(following, 1)])])
        self.show_state()
        self._draw()

    def show_more(self) -> None:
        start = self._start + MOST_SHOWN - 1
        self.show_group(self._number, start if start < len(self._groups.members(self._number)) else 1)

    def bring_in_sight(self, sample: Sample) -> None:
        place = max(1, self._groups.members(self._number).index(sample))
        self.show_group(self._number, place - (place - 1) % (MOST_SHOWN - 1))

    def show_labels(self, is_on: bool) -> None:
        self._with_labels = is_on
        self._draw()

    def show_state(self) -> None:
        is_open = self._groups.is_open(self._number, self._workspace.excluded)
        for sample, member in zip(self._shown, self.members, strict=False):
            is_excluded = sample.image in self._workspace.excluded
            member.state.setText("✕ Excluded" if is_excluded else "" if is_open else "✓ Kept")
            restyle(member.state, "role", "error" if is_excluded else "strong")
            restyle(member, "card", "plain" if is_excluded or is_open else "good")

    def stop(self) -> None:
        self._load([])

    def _part(self, number: int, start: int) -> _Shown:
        members = self._groups.members(number)
        start = min(start, max(1, len(members) - MOST_SHOWN + 1))  # A full last part keeps the tiling.
        return (members[0], *members[start : start + MOST_SHOWN - 1])

    def _load(self, wanted: list[_Shown]) -> None:
        """Works out these comparisons, and drops any others that are on their way."""
        jobs = self._workspace.jobs
        for shown in self._awaited:
            if shown not in wanted:
                jobs.drop(shown)
        self._awaited = wanted
        for shown in wanted:
            if shown not in self._comparisons and shown not in jobs.active:
                compare = partial(_compare, shown, self._workspace.inspection.context)
                jobs.start(shown, compare, partial(self._take, shown), partial(self._fail, shown))

    def _take(self, shown: _Shown, comparison: Comparison) -> None:
        self._comparisons[shown] = comparison
        if shown == self._shown:
            self._in_sight = comparison
            self._draw()

    def _fail(self, shown: _Shown, error: InspectorError) -> None:
        self._take(shown, _without_pictures(len(shown), for_window(error)))

    def _draw(self) -> None:
        comparison = self._in_sight or _without_pictures(len(self._shown), "Reading…")
        drawings = comparison.labelled if self._with_labels else comparison.plain
        shapes = [one.picture.shape for one in comparison.plain if one.picture is not None]
        if shapes:
            width = max(shape[1] for shape in shapes)
            self.viewport.set_image_size(max(round(width * shape[0] / shape[1]) for shape in shapes), width)
        for drawing, member in zip(drawings, self.members, strict=False):
            member.show_drawing(drawing, for_window(drawing.text, self._workspace.dataset))
        self.images.show_drawing(comparison.images)
        self.labels.show_drawing(comparison.labels)
        self.labels.text.setText(comparison.labels.text)
        # Classes of whole images have no cell of their own.
        classes = "" if self._workspace.dataset.has_annotations else comparison.labels.text
        self.images.text.setText(f"{classes} {comparison.images.text}".strip())
        is_part = len(self._shown) < len(self._groups.finding.groups[self._number])
        for cell in (self.images, self.labels):
            if is_part and cell.text.text():
                cell.text.setText(f"These {len(self._shown)} only: {cell.text.text()}")
            cell.text.setToolTip(tip(cell.text.text()))
        differs = comparison.labels.differs
        restyle(self.labels.text, "role", "warning" if differs else None)
        restyle(self.images.text, "role", "warning" if classes else None)
        is_best = self._groups.is_leak or not (differs or self._groups.is_conflict)
        restyle(self.members[0].keep, "role", "primary" if is_best and not self._groups.finding.is_guess else None)


def _compare(shown: _Shown, context: Context, work: Work) -> Comparison:
    return compare_copies(shown, context)


def _without_pictures(count: int, reason: str) -> Comparison:
    drawings = [Drawing(text=reason)] * count
    return Comparison(drawings, drawings, Drawing(), Drawing())


def _details(sample: Sample, scan: Scan) -> str:
    position = scan.dataset.positions([sample.image])[0]
    parts = [] if sample.label is None else [sample.label]
    if position in scan.tables:
        parts.append(counted(scan.tables[position].count, "box"))
    if header := scan.images[position].header:
        parts += [spelled_size(header.size), header.format]
    return " · ".join(parts)
