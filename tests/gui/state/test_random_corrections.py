"""Random strokes, palette edits, undo, restarts and moves agree with a plain model, on each kind of mask.

`INSPECTOR_TEST_SEED=100 INSPECTOR_TEST_SEEDS=50` runs the fifty seeds from 100 on.
"""

import gc
import os
import random
from collections import Counter

import numpy as np
import pytest

import inspector
from inspector.correcting.edits import MoveMask, Swap
from inspector.dataset.masks.moves import Move
from inspector.palette import edits
from inspector.palette.presets import preset_named
from inspector.project.autosave import is_autosave
from tests.correcting.model import CITYSCAPES, IGNORED, Timeline
from tests.correcting.streets import COUNT, SIDE, SOURCES, model_of, scenes, some_class, stroke
from tests.files import read, snapshot
from tests.formats.exports import class_names, manifest
from tests.gui.state.session import Session, labels_of, step_labels

FIRST_SEED = int(os.environ.get("INSPECTOR_TEST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("INSPECTOR_TEST_SEEDS", "1")))
STEPS = 70


def shifted(down, right):
    return lambda mask: np.pad(mask, 3, "edge")[3 - down : 3 - down + SIDE, 3 - right : 3 - right + SIDE]


class Player:
    """Each action is done to a session and to the model. One that is an edit returns the model after it."""

    def __init__(self, source, folder, draw):
        self.draw, self.folder, self.label = draw, folder, ""
        streets = scenes(draw)
        self.data = source(folder / "data", streets).name
        self.session = Session(folder / self.data)
        self.timeline = Timeline(model_of(streets, self.workspace.palette, labels_of(self.workspace.inspection)[0]))

    @property
    def workspace(self):
        return self.session.workspace

    @property
    def model(self):
        return self.timeline.now

    def play(self, number):
        actions = {self.stroke: 14, self.undo: 4, self.redo: 2, self.restart: 2, self.move_masks: 2}
        actions |= dict.fromkeys([self.swap_pixels, self.revert, self.renumber, self.swap_indices, self.merge], 1)
        actions |= dict.fromkeys([self.group, self.ignore, self.add_class, self.use_preset, self.save_as], 1)
        actions |= {self.move_folder: 1, self.paint_in_a_script: 1}
        (action,) = self.draw.choices(list(actions), list(actions.values()))
        self.label = f"{number}: {action.__name__}"
        print(self.label)  # Pytest shows the actions that led to a failure.
        model = action()
        # An edit that changes no class may still be a step, as when it accepts the default palette.
        if model and (model != self.model or step_labels(self.workspace.document)[0][-1:] == [self.label]):
            self.timeline = self.timeline.edited(self.label, model)
        self.session.settle()
        self.check()

    def check(self):
        workspace, wanted = self.workspace, [self.model.labels(at) for at in range(COUNT)]
        assert self.session.problems == []
        assert {label.name: label.index for label in workspace.palette.classes} == self.model.index_of
        assert step_labels(workspace.document) == self.timeline.step_labels
        assert np.array_equal(labels_of(workspace.inspection), wanted)
        for coverage in (workspace.coverage, workspace.inspection.context.coverage):
            counts = {index: tally.pixels for index, tally in coverage.by_index.items() if tally.pixels}
            assert counts == Counter(np.ravel(wanted).tolist())

    def stroke(self):
        at, edit, model = stroke(self.draw, self.model)
        assert self.session.correct(self.label, at, edit) == np.sum(model.labels(at) != self.model.labels(at))
        return model

    def paint_in_a_script(self):
        at, name = self.draw.randrange(COUNT), some_class(self.draw, self.model)
        where = np.random.default_rng(self.draw.randrange(1000)).random((SIDE, SIDE)) < 0.2
        model, image = self.model.paint(at, where, name), self.workspace.dataset.samples[at].image
        inspector.paint(self.workspace.document.path, image, where, self.model.index(name))
        # A project without steps has no history, so only an open window can make a step of the change.
        may_restart = any(self.timeline.step_labels) and self.draw.random() < 0.5
        (self.restart if may_restart else self.workspace.catch_up)()
        if model != self.model:
            self.timeline = self.timeline.edited("Changes by another program", model)

    def move_masks(self):
        down, right = self.draw.randint(-3, 3), self.draw.randint(-3, 3)
        moves = [(Move(2), np.fliplr), (Move(4), np.flipud), (Move(5), np.transpose)]
        move, rearrange = self.draw.choice([*moves, (Move(1, down, right), shifted(down, right))])
        return self.model.move(self._edit_some(MoveMask(move)), rearrange)

    def swap_pixels(self):
        names = some_class(self.draw, self.model), some_class(self.draw, self.model)
        return self.model.swap_pixels(self._edit_some(Swap(*map(self.model.index, names))), *names)

    def revert(self):
        at, dataset = self.draw.randrange(COUNT), self.workspace.dataset
        corrections = self.workspace.project.corrections.reverted(dataset, [dataset.samples[at].image])
        self.workspace.set(self.label, {"corrections": corrections})
        return self.model.revert(at)

    def renumber(self):
        order = self.draw.sample(list(self.model.index_of), len(self.model.index_of))
        self._edit_palette(edits.renumber, [self.model.index(name) for name in order])
        return self.model.number({name: index for index, name in enumerate(order)})

    def swap_indices(self):
        if names := self._two_classes():
            indices = [self.model.index(name) for name in names]
            self._edit_palette(edits.swap, *indices)
            return self.model.number(dict(zip(names, reversed(indices), strict=True)))
        return None

    def merge(self):
        if names := self._two_classes():
            self._edit_palette(edits.merge, [self.model.index(names[0])], self.model.index(names[1]))
            return self.model.merge(names[:1], names[1])
        return None

    def group(self):
        if names := self._two_classes():
            self._edit_palette(edits.group, self.label, [self.model.index(name) for name in names])
            return self.model.merge(names[1:], names[0], self.label)
        return None

    def ignore(self):
        if names := self._two_classes():
            self._edit_palette(edits.ignore, [self.model.index(names[0])])
            return self.model.merge(names[:1], IGNORED)
        return None

    def add_class(self):
        index = max(self.model.index_of.values()) + 1
        self._edit_palette(lambda palette: edits.rename(edits.add_class(palette), index, self.label))
        return self.model.number({self.label: index})

    def use_preset(self):
        self.workspace.use_palette(self.label, preset_named("cityscapes").palette())
        names = {label.index: label.name for label in self.workspace.palette.classes}
        if len(names) > len(CITYSCAPES):
            assert "that class is added" in self.session.problems.pop()
        name_of = np.vectorize(lambda index: names.get(index, IGNORED), otypes=[object])
        found = name_of(labels_of(self.workspace.inspection))
        return self.model.use_cityscapes(found, {name: index for index, name in names.items()})

    def undo(self):
        for _ in range(self.draw.choice([1, 1, 1, 2, 5])):
            self.workspace.undo()
            self.timeline = self.timeline.undo()

    def redo(self):
        self.workspace.redo()
        self.timeline = self.timeline.redo()

    def save_as(self):
        place = self.draw.choice(["work.inspector", "other.inspector", "projects/work.inspector"])
        self.workspace.save_as(str(self.folder / place))

    def restart(self, new_folder=None):
        document = self.workspace.document
        opened = self.data if is_autosave(document) else document.path.relative_to(self.folder)
        self.session.close()
        self.folder = self.folder.rename(new_folder) if new_folder else self.folder
        self.session = Session(self.folder / opened)

    def move_folder(self):
        self.restart(self.folder.with_name(f"moved {self.label.partition(':')[0]}"))

    def stored_files(self):
        data = self.folder / self.data
        return snapshot(data) if data.is_dir() else data.read_bytes()

    def _edit_some(self, edit):
        chosen, samples = self.draw.sample(range(COUNT), self.draw.randint(1, COUNT)), self.workspace.dataset.samples
        self.workspace.edit_masks(self.label, {samples[at].image: edit for at in chosen})
        self.session.settle()
        return chosen

    def _edit_palette(self, edit, *arguments):
        self.workspace.edit_palette(self.label, lambda palette: edit(palette, *arguments))

    def _two_classes(self):
        names = [some_class(self.draw, self.model) for _ in range(9)]
        distinct = [name for name in dict.fromkeys(names) if name != IGNORED]
        return distinct[:2] if len(distinct) > 1 and len(self.model.index_of) > 2 else None


@pytest.fixture
def player(qapp, tmp_path, source, seed):
    gc.disable()  # As in the application: Qt objects must not be collected on a worker thread.
    player = Player(source, tmp_path / "place", random.Random(f"{source.__name__} {seed}"))
    yield player
    player.session.close()
    gc.collect()
    gc.enable()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("source", SOURCES)
def test_random_work_agrees_with_the_model(player, tmp_path):
    files = player.stored_files()
    for number in range(STEPS):
        player.play(number)

    out, model = tmp_path / "out", player.model
    inspector.export(player.workspace.document.path, out, masks_only=True, workers=1)
    assert np.array_equal([read(out / row["mask"]) for row in manifest(out)], [*map(model.labels, range(COUNT))])
    assert class_names(out) == {index: name for name, index in model.index_of.items()}

    player.restart()
    while player.timeline.done:
        player.undo()
        player.session.settle()
        player.check()
    assert player.workspace.project.corrections.masks == {}
    assert player.stored_files() == files
