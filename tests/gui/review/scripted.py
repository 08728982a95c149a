"""A scripted review stands in for the engine, so that a test decides what the queue is told, and when."""

import numpy as np

from inspector.dataset.masks.moves import Move
from inspector.gui.pages.review import run
from inspector.inspection import Inspection
from inspector.project.review import ReviewSettings
from inspector.reviewing.result import RankedSample, Review
from inspector.reviewing.suspects import Area, Suspect
from tests.files import BLUE, GREEN, RED, stripes, write_pairs

SIZE = (60, 120)
MIRRORED = Suspect("mirrored", 3, (0, 0, *SIZE), move=Move(2))
FOREIGN = Suspect("foreign", 2, (0, 0, *SIZE))


def write_flags(root, names="abcdef"):
    """Writes black images whose masks have three upright stripes."""
    images = {name: np.zeros((*SIZE, 3), np.uint8) for name in names}
    return write_pairs(root, dict.fromkeys(names, stripes([RED, GREEN, BLUE], SIZE)), images)


def patch(given, proposed, box=(20, 10, 40, 30)):
    """Returns the suspicion that a rectangle has the wrong class."""
    pixels = np.zeros(SIZE, bool)
    pixels[box[0] : box[2], box[1] : box[3]] = True
    return Suspect("wrong-class", 2, box, given, proposed, area=Area.of(pixels))


class Script:
    """Each stage gives the suspects by their samples' names, worst first. The last stage is the result."""

    def __init__(self, monkeypatch):
        self.stages, self.notes, self.skipped, self.download = [{}], (), {}, None
        self.settings = []
        """The review ran with these settings."""
        default = ReviewSettings().chosen_model
        monkeypatch.setattr(Inspection, "review", lambda inspection, *arguments: self._review(inspection, *arguments))
        monkeypatch.setattr(run, "pending_download", lambda model: self.download if model == default else None)

    def _review(self, inspection, work, torch, on_update):
        self.settings.append(inspection.project.review)
        for stage in self.stages[:-1]:
            on_update(self._result(inspection.context, stage, is_complete=False))
        return self._result(inspection.context, self.stages[-1], is_complete=True)

    def _result(self, context, stage, is_complete):
        images = {sample.name: sample.image for sample in context.dataset.samples}
        names = [name for name in dict.fromkeys([*stage, *images]) if name in images]
        ranked = (RankedSample(images[name], 1, stage.get(name, ()), self.skipped.get(name)) for name in names)
        classes = {index: name for name, index in context.dataset.classes.items()}
        classes |= {own.index: own.name for own in context.choice.palette.classes}
        return Review(tuple(ranked), classes, context.account, notes=self.notes, is_complete=is_complete)
