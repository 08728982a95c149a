"""Plays a scene in the real program and prints its figures: `window_scenes.py SCENE ARGUMENTS_OF_THE_PROGRAM`.

A scene is a generator. Each `yield` hands control back to the event loop for one beat of a timer.
"""

import json
import os
import sys
import time
import traceback
from collections import defaultdict
from functools import partial
from statistics import median

import numpy as np
import psutil
import pyqtgraph as pg
from PIL import Image
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QRegion
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inspector.cli import main
from inspector.findings import Remedy
from inspector.gui.correcting.strokes import SIZES
from inspector.gui.pages.grid.dialogs import TagDialog
from inspector.gui.shell.window import Window
from inspector.gui.state.jobs import Jobs
from inspector.inspection.filters import Condition
from inspector.palette import edits

ROUNDS = 41
run_event_loop = QApplication.exec


def edit(window):
    """In turns with a bare view as large as both panes. An edit counts with its saving and all that it repaints."""
    yield from settled(window)
    viewer = window.page("Inspect").viewer
    table = np.random.default_rng(0).integers(0, 256, (256, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    bare = pg.GraphicsView()
    item = pg.ImageItem(viewer.view.slots.astype(np.uint8), axisOrder="row-major", levels=(0, 256), lut=table)
    bare.addItem(item)
    bare.resize(viewer.canvas.size())
    bare.setAspectLocked(True)
    bare.setRange(item.boundingRect())
    bare.show()
    times = {"ours": [], "bare": []}
    for number in range(ROUNDS):
        yield from settled(window)
        times["bare"].append(until_painted(partial(item.setLookupTable, np.roll(table, number + 1, 0))))
        yield from settled(window)
        times["ours"].append(until_painted(partial(recolor, window.workspace, number)))
    return {name: median(seconds) for name, seconds in times.items()}


def step(window):
    """Each key press comes once reading ahead is done."""
    times = {"ours": [], "bare": []}
    yield from settled(window)
    for sample in window.workspace.dataset.samples[1:]:
        times["bare"].append(until_painted(partial(decode, sample)))
        times["ours"].append(until_painted(window.commands["next"].trigger))
        assert window.page("Inspect").viewer.view.sample == sample
        yield from settled(window)
    return {name: median(seconds) for name, seconds in times.items()}


def brush(window):
    """Moves of 10 screen pixels, in turns with a repaint of the same rectangles in which nothing has changed."""
    yield from settled(window)
    window.commands["correct"].trigger()
    canvas, session = window.page("Inspect").viewer.canvas, window.mask_editor.session
    surface, times, sides = canvas.mask_pane.viewport(), defaultdict(list), []
    viewports = [pane.viewport() for pane in session.panes]

    def send(kind, point):
        button = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseMove else Qt.MouseButton.LeftButton
        event = QMouseEvent(kind, point, point, button, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(surface, event)

    def repaint(regions):
        for viewport, region in regions.items():
            viewport.update(region)

    def lift_and_press(point):
        send(QEvent.Type.MouseButtonRelease, point)
        send(QEvent.Type.MouseButtonPress, point)

    for zoom, choose in (("whole", canvas.viewport.fit), ("1:1", canvas.actual_size)):
        choose()
        scale = canvas.viewport.scale(canvas.mask_pane.room)
        session.set_width(min(SIZES, key=lambda width: abs(width * scale - 24)))
        for number in range(5):
            session.choose_class(number + 1)
            yield from settled(window)
            turns = np.arange(ROUNDS) * 10 / (radius := 70 + 12 * number)
            points = [QPointF(surface.rect().center()) + radius * QPointF(np.cos(at), np.sin(at)) for at in turns]
            until_painted(partial(send, QEvent.Type.MouseButtonPress, points[0]))
            for point in points[1:]:
                yield
                with PaintWatcher(viewports) as regions:  # Its own cost falls on both.
                    times[f"ours {zoom}"].append(until_painted(partial(send, QEvent.Type.MouseMove, point)))
                assert len(regions) == len(viewports)
                sides.append(max(max(own.boundingRect().size().toTuple()) for own in regions.values()))
                yield
                with PaintWatcher(viewports):
                    times[f"bare {zoom}"].append(until_painted(partial(repaint, regions)))
            steps = len(window.workspace.document.done)
            times["release"].append(until_painted(partial(lift_and_press, points[-1])))
            assert len(window.workspace.document.done) == steps + 1
            window.commands["cancel"].trigger()
            send(QEvent.Type.MouseButtonRelease, points[-1])
    assert np.percentile(sides, 95) < 70, "a move repaints more than the brush and its way"
    return {name: median(seconds) for name, seconds in times.items()}


class PaintWatcher(QObject):
    def __init__(self, widgets):
        super().__init__()
        self.widgets, self.regions = widgets, {}

    def __enter__(self):
        for widget in self.widgets:
            widget.installEventFilter(self)
        return self.regions

    def __exit__(self, *_):
        for widget in self.widgets:
            widget.removeEventFilter(self)

    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint:
            self.regions[widget] = QRegion(event.region())
        return False


def pauses(window):
    """The longest time between two beats, from each action until the background work that it started is done."""
    workspace, samples = window.workspace, window.page("Inspect").samples
    bar = samples.view.verticalScrollBar()

    doing = partial(acting, window)

    def set_export_size():
        workspace.set("Set export size", {"export.size": (16, 16)})

    def exclude_half():
        workspace.apply(Remedy("Exclude", exclude=tuple(sample.image for sample in workspace.dataset.samples[::2])))

    def sort(row):
        samples.order.setCurrentIndex(row)
        samples.order.activated.emit(row)

    phases = {
        "opening and scanning": settled(window),
        "scrolling": doing(*(lambda at=at: bar.setValue(bar.maximum() * at // 100) for at in range(101))),
        "filtering": doing(
            *(partial(samples.search.setText, text) for text in ("s", "s00", "s0012", "no class 1", ""))
        ),
        "sorting": doing(*(partial(sort, row) for row in (1, 2, 0))),
        "editing the palette": doing(*(partial(recolor, workspace, n) for n in range(3)), partial(merge, workspace)),
        "excluding a sample": doing(window.commands["exclude"].trigger),
        **{f"visiting {page}": doing(partial(window.show_page, page)) for page in ("Overview", "Batches", "Export")},
        "setting the export's size": doing(set_export_size),
        "excluding half of the samples": doing(exclude_half),
        "including one of them": doing(partial(window.show_page, "Inspect"), window.commands["exclude"].trigger),
    }
    return (yield from longest_pauses(phases))


def grid(window):
    """As `pauses`, in the grid. The marks are for all samples at once, and then for one."""
    yield from settled(window)
    yield from resting(5)  # The idle window builds its other pages.
    page, commands, doing = window.page("Inspect"), window.commands, partial(acting, window)
    listing, view = page.samples.listing, page.grid.sample_view
    bar, sizes = view.verticalScrollBar(), page.grid.tile_size
    has_class = next(offer for offer in listing.offers if offer.facet == "class")

    def scroll(by):
        bar.setValue(bar.value() + by)

    def tag():
        commands["tag"].trigger()
        dialog = window.findChild(TagDialog)
        dialog.field.setText("night")
        QTest.keyClick(dialog.field, Qt.Key.Key_Return)

    def scroll_regions():
        page.grid.region_view.scrollToBottom()

    phases = {
        "showing the grid": doing(commands["grid"].trigger),
        "scrolling by the wheel": doing(*[partial(scroll, 120)] * 100),
        "dragging the scroll bar": doing(*[lambda: scroll(bar.maximum() // 100)] * 100),
        "changing the tile size": doing(*(partial(sizes.setValue, step) for step in (3, 5, 0, 2))),
        "filtering": doing(partial(listing.add, has_class), partial(listing.add, has_class.opposite), listing.clear),
        "selecting all": doing(commands["select_all"].trigger),
        "tagging all": doing(tag),
        "marking all as reviewed": doing(commands["reviewed"].trigger),
        "excluding all, and undoing that": doing(commands["exclude"].trigger, commands["undo"].trigger),
        "filtering by tag, with all selected": doing(partial(listing.add, Condition("tag", "night")), listing.clear),
        "stepping among marked samples": doing(*[commands["next"].trigger] * 10),
        "marking one of them": doing(commands["reviewed"].trigger),
        "showing and scrolling regions": doing(commands["regions"].trigger, *[scroll_regions] * 50),
    }
    return (yield from longest_pauses(phases))


def compare(window):
    """As `pauses`, on the Predictions tab. The predictions lie beside the dataset."""
    yield from settled(window)
    workspace, doing = window.workspace, partial(acting, window)
    window.show_page("Review")
    tab = window.page("Review").show_part("Predictions")
    yield from resting(5)
    figures, table = tab.figures, tab.samples.table
    folder = {"review.predictions": f"{workspace.dataset.source.path}-predictions"}

    def scrolling(view):
        bar = view.verticalScrollBar()
        return doing(*(lambda at=at: bar.setValue(bar.maximum() * at // 50) for at in range(51)))

    def go_to_cell(at):
        figures.tabs.setCurrentIndex(1)
        figures.matrix.setCurrentIndex(figures.matrix.cells.index(at, at + 1))

    phases = {
        "comparing": doing(partial(workspace.set, "Choose", folder)),
        "scrolling the samples": scrolling(table),
        "stepping through samples": doing(*[partial(table.step, 1)] * 20),
        "stepping through classes": doing(*[partial(figures.classes.step, 1)] * 20),
        "stepping through cells": doing(*(partial(go_to_cell, at) for at in range(20))),
        "scrolling the matrix": scrolling(figures.matrix),
        "editing the palette": doing(partial(merge, workspace)),
    }
    pauses = yield from longest_pauses(phases)
    assert tab.compared
    return pauses


def acting(window, *actions):
    for action in actions:
        action()
        yield from resting(0.03)
    yield from settled(window)


def longest_pauses(phases):
    longest = {}
    for name, phase in phases.items():
        beats = [time.perf_counter()]
        for _ in phase:
            yield
            beats.append(time.perf_counter())
        longest[name] = float(np.diff(beats).max())
    return longest


def memory(window):
    """Round and round a dataset that is larger than the caches, each sample decoded and painted."""
    yield from settled(window)
    workspace, viewer, megabytes = window.workspace, window.page("Inspect").viewer, {}
    for change in range(1, 5001):
        workspace.focus.show_sample(change % len(workspace.dataset))
        while viewer.view.sample != workspace.focus.sample:
            yield
        QApplication.processEvents()
        if change % 1000 == 0:
            megabytes[change] = psutil.Process().memory_info().rss / 2**20
    return megabytes


def pan(window):
    """A drag of 20 screen pixels a frame, at each zoom."""
    yield from settled(window)
    canvas, figures = window.page("Inspect").viewer.canvas, {}
    assert canvas.image_pane.image.image is not None
    for name, zoom in {"whole": lambda: None, "at 4 times": partial(canvas.zoom, 4), "1:1": canvas.actual_size}.items():
        zoom()
        frames = []
        for number in range(120):
            shift = QPointF(16, 12) * (1 if number // 30 % 2 else -1)
            yield
            frames.append(until_painted(partial(canvas.viewport.pan, shift, canvas.image_pane.room)))
        figures |= {f"median frame, {name}": median(frames), f"longest frame, {name}": max(frames)}
    return figures


def recolor(workspace, number):
    workspace.edit_palette("Set color", partial(edits.recolor, index=1, color=(number, 99, 200)))


def merge(workspace):
    workspace.edit_palette("Merge", partial(edits.merge, indices=[2], into=1))


def decode(sample):
    for path in sample.files:
        with Image.open(path) as picture:
            picture.load()


def until_painted(action):
    started = time.perf_counter()
    action()
    for _ in range(2):  # A scene's change asks for its repaint in a second round.
        QApplication.processEvents()
    return time.perf_counter() - started


def resting(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        yield


def settled(window):
    """Until no job has run for a moment."""
    queues, quiet_since = window.findChildren(Jobs), time.perf_counter()
    while time.perf_counter() - quiet_since < 0.15:
        yield
        if window.workspace.document is None or any(jobs.active for jobs in queues):
            quiet_since = time.perf_counter()


def play(scene, *_):
    window = next(widget for widget in QApplication.topLevelWidgets() if isinstance(widget, Window))
    window.resize(1440, 900)
    beats, timer = scene(window), QTimer(window, singleShot=True, interval=2, timerType=Qt.TimerType.PreciseTimer)

    def beat():
        try:
            next(beats)
        except StopIteration as end:
            print(json.dumps(end.value), flush=True)
            window.close()
            os._exit(0)
        except Exception:
            traceback.print_exc()
            os._exit(1)
        timer.start()

    timer.timeout.connect(beat)
    timer.start()
    return run_event_loop()


if __name__ == "__main__":
    QApplication.exec = partial(play, globals()[sys.argv.pop(1)])
    main()
