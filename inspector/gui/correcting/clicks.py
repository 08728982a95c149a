"""This tool segments an object from clicks or a box. The model answers in the background, and no click is lost."""

import math
from collections.abc import Callable
from functools import partial
from itertools import dropwhile

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QTransform
from PySide6.QtWidgets import QWidget
from scipy import ndimage

from inspector.basics.errors import InspectorError
from inspector.gui.canvas.pane import Pane
from inspector.gui.canvas.preview import Sheet
from inspector.gui.correcting.ink import Ink
from inspector.gui.correcting.model import ClickModel
from inspector.gui.correcting.session import Session
from inspector.gui.correcting.tools import BOTH_BUTTONS, MaskTool, are_near, draw_dot, draw_legibly
from inspector.gui.kit.painting import CHOSEN
from inspector.reviewing.suspects import Box
from inspector.segmenting import Candidate, Prompt
from inspector.segmenting.frames import MODEL_SIDE
from inspector.work import Work

_ENCODE, _AHEAD, _ANSWER = "encode", "encode ahead", "answer"
_POSITIVE, _NEGATIVE = QColor(60, 220, 110), QColor(255, 69, 88)
_LINE = np.array(CHOSEN.getRgb(), np.uint8).view(np.uint32)[0]


class Clicks(MaskTool):
    advice = "Click the object, or drag a box around it."
    buttons = BOTH_BUTTONS

    def __init__(self, session: Session, model: ClickModel, give_up: Callable[[], object]) -> None:
        super().__init__(session)
        self._model, self._jobs, self._give_up = model, model.jobs, give_up
        self._prompt: Prompt | None = None
        self._answered: Prompt | None = None
        self._candidates: list[Candidate] = []
        self._key: tuple[str, Box | None] | None = None
        """The model is given this image, or this part of it."""
        self._is_encoded = False
        self._pressed: tuple[Pane, QPointF, bool] | None = None
        self._box: QRectF | None = None
        """This box is being dragged."""

    @property
    def status(self) -> str:
        if self._session.target and self._session.target.picture is None:
            return "The image cannot be read, so the model has nothing to look at."
        if not self._is_encoded:
            doing = "Downloading the model…" if self._model.is_downloading else "Encoding the image…"
            return f"{doing} You can click already."
        if self._prompt is None:
            return self.advice
        if self._prompt is not self._answered:
            return "Segmenting…"
        if not self._candidates:
            return "The model found no object. Click inside it."
        others = f" M shows the next of {len(self._candidates)} masks." if len(self._candidates) > 1 else ""
        return f"Enter or Finish paints it. A click adds, a right click removes.{others}"

    @property
    def is_under_way(self) -> bool:
        return self._prompt is not None or self._pressed is not None

    @property
    def can_finish(self) -> bool:
        """Only what has been shown is accepted."""
        return self._prompt is self._answered and bool(self._candidates)

    def begin(self) -> None:
        self._key, self._is_encoded = None, False
        self._jobs.drop(_ENCODE)
        self._model.provide(lambda: self._encode(self._key[1] if self._key else None), self._give_up)

    def end(self) -> None:
        for job in (_ENCODE, _AHEAD, _ANSWER):
            self._jobs.drop(job)
        self._model.withdraw()

    def press(self, pane: QWidget, position: QPointF, is_secondary: bool) -> None:
        assert isinstance(pane, Pane)
        if self._session.draft() and self._session.target and self._session.target.picture is not None:
            self._pressed = (pane, position, is_secondary)
            self._session.changed.emit()

    def drag(self, position: QPointF) -> None:
        if self._pressed and not self._pressed[2]:
            pane, start, _ = self._pressed
            self._box = None if are_near(pane, start, position) else QRectF(start, position).normalized()
        self._session.repaint()

    def release(self, position: QPointF) -> None:
        self.drag(position)
        if not self._pressed:
            return
        (pane, start, is_negative), box = self._pressed, self._box
        self._pressed = self._box = None
        if self._prompt is None:
            self._look_closer(pane)
        prompt = self._prompt or Prompt()
        if box is None:
            seen = self._candidates[0] if self.can_finish else None
            self._ask(prompt.clicked((start.y() - 0.5, start.x() - 0.5), not is_negative, seen))
        else:
            self._ask(prompt.boxed(_rounded(box)))

    def show_next(self) -> None:
        turned = self._candidates[1:] + self._candidates[:1]
        self._candidates = list(dropwhile(lambda own: not own.region.bitmap.size, turned))
        self.refresh()

    def finish(self) -> None:
        if self.can_finish:
            region = self._candidates[0].region
            self.cancel()
            self._session.paint(region, as_object=True)

    def take_back(self) -> None:
        earlier = self._prompt and self._prompt.earlier
        if earlier and earlier.earlier:
            self._ask(earlier)
        else:
            self.cancel()

    def cancel(self) -> None:
        self._jobs.drop(_ANSWER)
        self._prompt = self._answered = self._pressed = self._box = None
        self._candidates = []
        self.refresh()

    def refresh(self) -> None:
        session = self._session
        session.end_preview()
        if self._candidates and session.surface and (draft := session.draft()):
            ink = Ink.painting(draft, session.index, session.over)
            bare = [pane for pane in session.panes if not pane.labels.has_source]
            session.begin_preview(partial(_draw_candidate, self._candidates[0], ink), bare)
        session.changed.emit()

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        prompt, box = self._prompt or Prompt(), self._box
        if box is None and prompt.box:
            box = QRectF(QPointF(*prompt.box[1::-1]), QPointF(*prompt.box[:1:-1]))
        if box is not None:
            draw_legibly(painter, partial(painter.drawRect, to_screen.mapRect(box)))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for points, color in ((prompt.positive, _POSITIVE), (prompt.negative, _NEGATIVE)):
            for row, column in points:
                center = to_screen.map(QPointF(column + 0.5, row + 0.5))
                draw_dot(painter, center, color, 6)
                painter.drawLine(center - QPointF(3, 0), center + QPointF(3, 0))
                if color is _POSITIVE:
                    painter.drawLine(center - QPointF(0, 3), center + QPointF(0, 3))

    def _look_closer(self, pane: Pane) -> None:
        """In a huge image, an object would be a speck to the model. So that is given only the part in sight."""
        session = self._session
        if not (session.surface and session.target) or session.target.picture is None:
            return
        whole, seen = session.surface.viewport.image, session.surface.viewport.visible(pane.room)
        seen, longest = seen.intersected(whole), max(session.target.picture.shape)
        is_detail = longest > 2 * MODEL_SIDE and 0 < 2 * max(seen.width(), seen.height()) < longest
        key = (session.target.sample.image, _rounded(seen) if is_detail else None)
        if key != self._key:
            self._key = key
            if self._model.is_provided:
                self._encode(key[1])

    def _encode(self, part: Box | None) -> None:
        target, segmenter = self._session.target, self._model.segmenter
        if target is None or target.picture is None:
            return
        self._key, self._is_encoded = (target.sample.image, part), False
        self._jobs.drop(_AHEAD)
        encode = partial(segmenter.encode, self._key, target.picture, part=part)
        self._jobs.start(_ENCODE, encode, self._take_encoding, self._fail)
        self._session.changed.emit()

    def _take_encoding(self, _: None) -> None:
        self._is_encoded, surface = True, self._session.surface
        self._ask(self._prompt)
        if surface and (picture := surface.next_picture()) is not None:
            encode = partial(self._model.segmenter.encode, _AHEAD, picture, ahead=True)
            self._jobs.start(_AHEAD, encode, lambda _: None, lambda _: None)  # An error shows when its turn comes.

    def _ask(self, prompt: Prompt | None) -> None:
        self._prompt, session = prompt, self._session
        if prompt and self._is_encoded and session.target:
            segmenter, key, size = self._model.segmenter, self._key, session.target.size

            def answer(work: Work) -> list[Candidate]:
                return segmenter.segment(key, prompt, size, work)

            self._jobs.start(_ANSWER, answer, partial(self._take_answer, prompt), self._fail)
        session.repaint()
        session.changed.emit()

    def _take_answer(self, prompt: Prompt, candidates: list[Candidate]) -> None:
        self._answered, self._candidates = prompt, candidates
        self.refresh()

    def _fail(self, error: InspectorError) -> None:
        self._session.workspace.problem.emit(error)
        self._model.forget_folder()
        self._give_up()


def _rounded(area: QRectF) -> Box:
    return math.floor(area.top()), math.floor(area.left()), math.ceil(area.bottom()), math.ceil(area.right())


def _draw_candidate(candidate: Candidate, ink: Ink, sheet: Sheet) -> None:
    """A line runs around the object, which shows even where it has the class already."""
    region, margin = candidate.region, sheet.line_width
    rows, columns = (
        slice(max(0, int(places.searchsorted(low)) - margin), int(places.searchsorted(high)) + margin)
        for places, low, high in ((sheet.rows, region.top, region.bottom), (sheet.columns, region.left, region.right))
    )
    down, across = sheet.rows[rows] - region.top, sheet.columns[columns] - region.left
    is_in_box = ((down >= 0) & (down < len(region.bitmap)))[:, None] & (across >= 0) & (across < region.bitmap.shape[1])
    covered = region.bitmap.take(down, 0, mode="clip").take(across, 1, mode="clip") & is_in_box
    ink.put(sheet, (rows, columns), covered)
    sheet.pixels[rows, columns][ndimage.maximum_filter(covered, 2 * margin + 1) & ~covered] = _LINE
