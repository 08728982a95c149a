"""Uses the window at random, without waiting for its jobs. It must then show what the API says of the saved project."""

import gc
import logging
import os
import random
import time
from collections import Counter
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QDesktopServices, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QSpinBox,
    QToolButton,
    QWidget,
)

import inspector
from inspector import InspectorError
from inspector.batches.pipeline import Pipeline
from inspector.batches.steps import DIALECTS, STEP_TYPES
from inspector.gui.canvas.pane import Pane
from inspector.gui.kit.actions import PAGES
from inspector.gui.kit.messages import for_window
from inspector.gui.pages.batches.step_editor import arranging
from inspector.gui.pages.batches.step_editor.card import KEYS, CardStack, StepCard
from inspector.gui.shell.opener import Start
from inspector.project.file import load_project
from tests.files import BLACK, BLUE, GREEN, RED, photo, save, snapshot, stripes, write_pairs
from tests.gui.clocks import StoppedClocks
from tests.gui.user import CONTROL, LEFT, PLAIN

ACTIONS = 2000
SEED = int(os.environ.get("INSPECTOR_TEST_SEED", "0"))
WORDS = ("", "a", "road", "<b>&=", "7", "0", "-1", "24, 16")
# These end the program, open a dataset of another size, need the network, or only wait for a child process.
AVOIDED = ("Quit", "Open the demo", "Check the installation…", "Run for real", "Run your own Dataset…", "Download")


def datasets(root):
    colors = [BLACK, RED, GREEN, BLUE]
    masks = write_pairs(root / "masks", {f"s{at}": stripes(colors[at % 3 :], (24, 32 + at % 2)) for at in range(40)})
    save(masks / "masks/s1.png", stripes([RED], (5, 5)))
    (cut_off := masks / "images/s2.png").write_bytes(cut_off.read_bytes()[:-40])
    for at in range(8):
        save(root / f"noisy/images/{at}.png", photo((32, 48), at))
        save(root / f"noisy/masks/{at}.jpg", np.tril(np.full((32, 48), 255, np.uint8), at))
        save(root / f"classes/{'ab'[at % 2]}/{at}.jpg", photo((20 + at, 24), at))
        save(root / f"boxes/{at}.png", photo((32, 32), at)).with_suffix(".csv").write_text(
            "x,y,w,h\n" + "2,2,9,9\n" * at
        )
    return sorted(root.iterdir())


class Monkey:
    def __init__(self, user, folders, outs, seed, clocks):
        self.user, self.folders, self.outs, self.clocks = user, folders, outs, clocks
        self.random = random.Random(seed)
        self.busy = Counter()
        self.unused_outs = (outs / f"new-{number}" for number in count())

    def act(self):
        self.busy.update(key for key in self.user.workspace.jobs.active if key in ("scan", "export"))
        moves = {self.command: 5, self.press: 6, self.point: 5, self.pick: 3, self.type: 2, self.turn: 2}
        moves |= {self.open: 0.3, self.export: 0.3, self.resize: 0.2}
        if PAGES[self.user.window.tabs.currentIndex()] == "Batches":
            moves |= {self.add_step: 2, self.move_step: 2, self.drag_step: 1}
        if self.user.window.commands["correct"].isEnabled():
            moves |= {self.paint: 4}
        if self.user.front is not self.user.window:
            moves = {self.press: 2, self.point: 1, self.pick: 1, self.type: 1, self.escape: 3}
        self.random.choices(list(moves), list(moves.values()))[0]()
        for _ in range(self.random.choice([0, 0, 1, 4]) if self.user.held else 0):
            self.user.held.release_one(self.random.choice)
        if self.clocks:
            self.clocks.end_delays(self.user.window, lambda: self.random.random() < 0.5)
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect(self.random.choices([0, 1, 2], [90, 9, 1])[0])  # The application does so between events.
        time.sleep(0.001)

    def some(self, kind, fits=lambda widget: True):
        front = self.user.front
        found = [
            w for w in (front, *front.findChildren(kind)) if isinstance(w, kind) and w.isVisible() and w.isEnabled()
        ]
        return self.random.choices(found, k=1) if (found := list(filter(fits, found))) else []

    def spot(self, widget):
        return QPoint(self.random.randint(1, max(1, widget.width())), self.random.randint(1, max(1, widget.height())))

    def command(self):
        actions = [a for a in self.user.window.commands.values() if a.isEnabled() and a.text() not in AVOIDED]
        self.random.choice(actions).trigger()

    def press(self):
        def is_fair(button):
            """A field's clear button fades by Qt's own clock."""
            return button.text() not in AVOIDED and not isinstance(button.parent(), QLineEdit)

        for button in self.some(QAbstractButton, is_fair):
            if isinstance(button, QToolButton) and button.menu():
                button.menu().popup(QPoint(100, 100))  # A click would start a nested event loop.
            else:
                button.click()

    def point(self):
        def is_surface(widget):
            return (
                widget.objectName() == "qt_scrollarea_viewport" or isinstance(widget, QMenu) or widget.accessibleName()
            )

        controls = (QAbstractButton, QComboBox, QAbstractItemView)
        for widget in self.some(QWidget, lambda widget: is_surface(widget) and not isinstance(widget, controls)):
            start, modifier = self.spot(widget), self.random.choice([PLAIN, PLAIN, CONTROL])
            end = self.random.choice([start, start, self.spot(widget)])
            QTest.mousePress(widget, LEFT, modifier, start)
            QTest.mouseMove(widget, end)
            QTest.mouseRelease(widget, LEFT, modifier, end)

    def paint(self):
        """A command may come between the press and the release."""
        commands = self.user.window.commands
        commands["correct"].setChecked(True)
        commands[self.random.choice(["brush", "brush", "eraser", "fill", "polygon"])].trigger()
        for pane in self.some(Pane):
            QTest.mousePress(surface := pane.viewport(), LEFT, PLAIN, surface.rect().center())
            for _ in range(3):
                QTest.mouseMove(surface, self.spot(surface))
            if self.random.random() < 0.2:
                self.command()
            QTest.mouseRelease(surface, LEFT, PLAIN, self.spot(surface))
            commands["finish"].trigger()
        self.busy["corrected"] += bool(self.user.workspace.project.corrections.masks)

    def pick(self):
        for choice in self.some(QComboBox):
            QTest.keyClick(choice, self.random.choice([Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Up]))

    def type(self):
        """Never a path, which could lead anywhere."""
        paths = isinstance(self.user.front, QDialog) and hasattr(self.user.front, "images")
        for field in self.some(QLineEdit, lambda field: not paths and field.accessibleName() != "Output folder"):
            is_number = isinstance(field.parent(), QSpinBox)
            field.selectAll()
            QTest.keyClicks(field, str(self.random.randrange(8, 70)) if is_number else self.random.choice(WORDS))
            QTest.keyClick(field, self.random.choice([Qt.Key.Key_Return, Qt.Key.Key_Tab, Qt.Key.Key_End]))

    def add_step(self):
        for stack in self.some(CardStack):
            types = STEP_TYPES[self.user.workspace.project.pipeline.dialect].values()
            containers = [step_type for step_type in types if step_type.is_container]
            stack.add_button.click()
            search = self.user.front.search
            search.setText(self.random.choice(self.random.choice([containers, list(types)])).name)
            QTest.keyClick(search, Qt.Key.Key_Return)

    def move_step(self):
        for card in self.some(StepCard):
            card.setFocus()
            keys = self.random.choice(list(KEYS.values()))
            QTest.keySequence(card, QKeySequence.listFromString(keys)[0])

    def drag_step(self):
        for card, other in zip(self.some(StepCard), self.some(StepCard), strict=True):
            end = card.mapFromGlobal(other.mapToGlobal(self.spot(other)))
            QTest.mousePress(card, LEFT, PLAIN, QPoint(3, 3))
            QTest.mouseMove(card, end)
            QTest.mouseRelease(card, LEFT, PLAIN, end)

    def turn(self):
        self.user.window.show_page(self.random.choice(["Inspect", *PAGES]))

    def escape(self):
        QTest.keyClick(self.user.front, Qt.Key.Key_Escape)

    def resize(self):
        self.user.window.resize(self.random.randrange(700, 1400), self.random.randrange(400, 800))

    def open(self):
        self.user.window.opener.start(Start(str(self.random.choice(self.folders))))
        if self.user.workspace.document is None or not self.user.held:
            self.user.wait_for(lambda: "open" not in self.user.workspace.jobs.active)

    def export(self):
        workspace, window = self.user.workspace, self.user.window
        workspace.set(None, {"out": str(self.outs / str(self.random.randrange(99)))})
        window.show_page("Export")
        self.user.wait_for(lambda: workspace.jobs.active.keys().isdisjoint(("scan", "plan export", "check folder")))
        window.page("Export").export_button.click()

    def calm_down(self):
        while self.user.front is not self.user.window:
            self.user.front.close()
        self.finish_jobs()
        if not self.user.workspace.scan.is_decoded:  # It pressed Cancel.
            self.user.workspace.read_anew()
            self.finish_jobs()

    def finish_jobs(self):
        if self.clocks:
            self.clocks.end_delays(self.user.window)
        if self.user.held:
            self.user.held.release_all(self.random.choice)
        self.user.settle()

    def look_at(self, name):
        self.user.window.show_page(name)
        self.finish_jobs()
        return self.user.window.page(name)


def outcome(function, *arguments, **options):
    try:
        return function(*arguments, **options)
    except InspectorError as error:
        return error


def assert_window_equals_api(monkey):
    monkey.calm_down()
    user, project, out = monkey.user, monkey.user.workspace.document.path, next(monkey.unused_outs)
    user.workspace.set(None, {"out": str(out)})
    assert load_project(project) == user.workspace.project
    viewer = monkey.look_at("Inspect").viewer
    if viewer.view and viewer.view.slots is not None:
        mask = user.workspace.corrected(user.workspace.focus.sample).annotation.read()
        assert np.array_equal(viewer.view.entries[viewer.view.slots], mask.paint(mask.entries))
    overview, report = monkey.look_at("Overview"), inspector.check(project)
    assert user.window.review.report.to_json() == report.to_json()
    assert overview.title.text() == (report.summary if report.findings else "Nothing is wrong.")

    batches, simulation = monkey.look_at("Batches"), outcome(inspector.simulate, project)
    if isinstance(simulation, InspectorError):
        assert batches.simulation is None
    elif batches.simulation or report.context.dataset.samples:
        assert batches.simulation.to_json() == simulation.to_json()
        assert f"{batches.verdict.title.text()} {batches.verdict.caveat.text()}".strip() == simulation.verdict
    pipeline = user.workspace.project.pipeline
    cards = {place: card for place in arranging.places(pipeline) if (card := batches.steps.card_at(place))}
    assert [card.step for card in batches.steps.cards] == list(pipeline.steps)
    assert all(card.step == pipeline.step_at(place) for place, card in cards.items())

    page, export = monkey.look_at("Export"), outcome(inspector.export, project, out, dry_run=True)
    if isinstance(export, InspectorError):
        assert page.verdict.detail.text() == for_window(export, user.workspace.dataset)
    else:
        assert replace(page.forecast, out=out).to_json() == replace(export, suggested_sizes={}).to_json()
    assert page.export_button.isEnabled() != isinstance(export, InspectorError)


@pytest.fixture
def clocks(monkeypatch):
    """Name this before any fixture that builds the window."""
    return StoppedClocks(monkeypatch)


@pytest.fixture
def start_monkey(user, tmp_path, monkeypatch, caplog, no_model):
    """Returns a function that starts a monkey. The test fails if a job raised or a dataset was written to."""
    folders = datasets(tmp_path / "data")
    before = snapshot(tmp_path / "data")
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: ("", ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _, title, *__: (str(tmp_path / title), ""))

    def start(seed, clocks=None):
        monkey = Monkey(user, folders, tmp_path / "exports", seed, clocks)
        monkey.open()
        return monkey

    yield start
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert [record.exc_text or record.message for record in errors] == []
    assert snapshot(tmp_path / "data") == before


def test_random_actions_raise_nothing_and_leak_nothing(start_monkey):
    monkey = start_monkey(SEED)
    for _ in range(ACTIONS):
        monkey.act()
    assert min(monkey.busy["scan"], monkey.busy["export"], monkey.busy["corrected"]) > 0
    assert_window_equals_api(monkey)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_random_edits_of_nested_steps(held, start_monkey, dialect):
    monkey = start_monkey(SEED)
    monkey.calm_down()
    monkey.user.workspace.set(None, {"pipeline": Pipeline((), dialect)})
    edits = (monkey.add_step, monkey.move_step, monkey.drag_step, monkey.type, monkey.user.workspace.undo)
    for _ in range(4):
        monkey.look_at("Batches")
        for edit in monkey.random.choices(edits, (3, 4, 2, 1, 1), k=25):
            edit()
            held.release_one(monkey.random.choice)
        assert_window_equals_api(monkey)


@pytest.mark.parametrize("seed", range(3 * SEED, 3 * SEED + 3))
def test_the_order_of_jobs_changes_no_result(clocks, held, start_monkey, seed):
    monkey = start_monkey(seed, clocks)
    for _ in range(6):
        for _ in range(80):
            monkey.act()
        assert_window_equals_api(monkey)
