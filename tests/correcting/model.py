"""A plain model of corrected masks, which shares no code with the product.

Each pixel holds a word: the label that is stored there, or the word that a stroke gave it. Each word has a class, and
each class an index. An edit returns a new model.
"""

from copy import deepcopy
from dataclasses import dataclass, field
from functools import wraps

import numpy as np

IGNORED = "(ignored)"
CITYSCAPES = [
    *("road", "sidewalk", "building", "wall", "fence", "pole", "traffic light", "traffic sign", "vegetation"),
    *("terrain", "sky", "person", "rider", "car", "truck", "bus", "train", "motorcycle", "bicycle"),
]


def edit(method):
    @wraps(method)
    def on_a_copy(model, *arguments):
        model = deepcopy(model)
        method(model, *arguments)
        return model

    return on_a_copy


def in_cityscapes(label):
    return label if label in CITYSCAPES else IGNORED


@dataclass(eq=False)
class Model:
    files: list
    """These are the masks as they are stored, as arrays of words."""
    class_of: dict
    index_of: dict
    painted_as: dict = field(default_factory=dict)
    """For each word of a stroke, this has the classes that it was meant as."""
    mixed: set = field(default_factory=set)
    """These classes have taken in others, so no one stored label stands for them."""

    def __post_init__(self):
        self.stored_labels = set(self.class_of)
        self.moved = [mask.copy() for mask in self.files]
        self.paints = [np.full(mask.shape, "", object) for mask in self.files]

    def __eq__(self, other):
        arrays = zip(self.moved + self.paints, other.moved + other.paints, strict=True)
        return self.index_of == other.index_of and all(
            np.array_equal(self._classes(own), other._classes(theirs)) for own, theirs in arrays
        )

    def classes(self, at):
        return self._classes(np.where(self.paints[at] == "", self.moved[at], self.paints[at]))

    def labels(self, at):
        return np.vectorize(self.index)(self.classes(at))

    def index(self, name):
        return 255 if name == IGNORED else self.index_of[name]

    @edit
    def paint(self, at, where, name, over=None):
        self._paint(at, where if over is None else where & (self.classes(at) == over), name)

    @edit
    def erase(self, at, where):
        self.paints[at][where] = ""

    @edit
    def fill(self, at, row, column, name):
        classes, region, waiting = self.classes(at), np.zeros(self.files[at].shape, bool), [(row, column)]
        while waiting:
            y, x = waiting.pop()
            is_inside = 0 <= y < region.shape[0] and 0 <= x < region.shape[1]
            if is_inside and not region[y, x] and classes[y, x] == classes[row, column]:
                region[y, x] = True
                waiting += [(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)]
        self._paint(at, region, name)

    @edit
    def swap_pixels(self, chosen, first, second):
        for at in chosen:
            before = self.classes(at)
            self._paint(at, before == first, second)
            self._paint(at, before == second, first)

    @edit
    def move(self, chosen, rearrange):
        for at in chosen:
            self.moved[at], self.paints[at] = rearrange(self.moved[at]).copy(), rearrange(self.paints[at]).copy()

    @edit
    def revert(self, at):
        self.moved[at], self.paints[at][:] = self.files[at].copy(), ""

    @edit
    def number(self, indices):
        self.index_of |= indices

    @edit
    def merge(self, names, into, new_name=None):
        """Merges classes into one, or into `IGNORED`."""
        target = new_name or into
        self.class_of = {word: target if own in (*names, into) else own for word, own in self.class_of.items()}
        kept = {name: index for name, index in self.index_of.items() if name not in names}
        self.index_of = {target if name == into else name: index for name, index in kept.items()}
        self.mixed.add(target)

    @edit
    def use_cityscapes(self, found_classes, found_indices):
        """Where the manual leaves paint more than one class to go to, the one that was found must be among them."""
        classes = {label: in_cityscapes(label) for label in self.stored_labels}
        for word in self.painted_as:
            found = {name for at, paint in enumerate(self.paints) for name in found_classes[at][paint == word].tolist()}
            if found:
                assert len(found) == 1, f"{word} was torn apart: {found}"
                (classes[word],) = found
                assert self._may_become(word, classes[word]), f"{word} became {found}"
        self.class_of, self.mixed = classes, {*found_indices} if self.painted_as else set()
        self.index_of = found_indices | {name: index for index, name in enumerate(CITYSCAPES)}

    def _may_become(self, word, name):
        now = self.class_of[word]
        if name in self.painted_as[word] or now == IGNORED:
            return name in (*self.painted_as[word], IGNORED)
        heirs = {in_cityscapes(label) for label in self._stored_in(now)}
        return {name} == heirs or name == now or (len(heirs) != 1 and name not in (*CITYSCAPES, IGNORED))

    def _paint(self, at, where, name):
        """A pixel that has the class stays as it is, and one whose stored label has it only loses its paint."""
        where, held = where & (self.classes(at) != name), self._stored_in(name)
        if len(held) == 1 and name not in self.mixed and name != IGNORED:
            word = held[0]
        else:
            word = f"stroke {len(self.painted_as)} of {name}"
            self.class_of[word] = name
            self.painted_as[word] = {name, *(map(in_cityscapes, held) if len(held) == 1 and name != IGNORED else ())}
        self.paints[at][where] = word
        self.paints[at][where & (self._classes(self.moved[at]) == name)] = ""

    def _stored_in(self, name):
        return [label for label in self.stored_labels if self.class_of[label] == name]

    def _classes(self, words):
        return np.vectorize(lambda word: self.class_of.get(word, ""), otypes=[object])(words)


@dataclass(frozen=True)
class Timeline:
    """A timeline holds a model with its steps of Undo and Redo, each as a label and the model that it leads to."""

    now: Model
    done: tuple = ()
    undone: tuple = ()

    def edited(self, label, model):
        return Timeline(model, (*self.done, (label, self.now)))

    def undo(self):
        if not self.done:
            return self
        label, model = self.done[-1]
        return Timeline(model, self.done[:-1], (*self.undone, (label, self.now)))

    def redo(self):
        if not self.undone:
            return self
        label, model = self.undone[-1]
        return Timeline(model, (*self.done, (label, self.now)), self.undone[:-1])

    @property
    def step_labels(self):
        return [label for label, _ in self.done], [label for label, _ in self.undone]
