"""Drives the real window with mouse and key events, and reads what it draws."""

import time

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl, qVersion
from PySide6.QtGui import QCursor, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit

from inspector.gui.kit.actions import PAGES
from inspector.gui.kit.theme import apply_theme
from inspector.gui.pages.palette.model import NAME
from inspector.gui.shell.window import Window
from inspector.gui.state.jobs import Jobs
from inspector.work import Work

LEFT = Qt.MouseButton.LeftButton
PLAIN, CONTROL = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier


class User:
    def __init__(self, application, size=(1280, 720), dark=True, held=None):
        if application.property("inspectorIsDark") != dark:
            apply_theme(application, dark)
        self.clicks = 0
        self.held = held
        """Where jobs are held back, no action waits for them."""
        self.window = Window(Work())
        self.window.resize(*size)
        self.window.show()
        self.workspace = self.window.workspace
        self.inspect = self.window.page("Inspect")
        self.table = self.inspect.editor.table
        self.canvas = self.inspect.viewer.canvas
        self.settle()

    def leave(self):
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            QApplication.processEvents()
            if not (self.held and self.held.release_one()):
                time.sleep(0.005)

    def settle(self):
        """Waits for all jobs but the batch's pictures, which need torch."""
        for _ in range(3):
            QApplication.processEvents()
            self.wait_for(
                lambda: (
                    self.held or all(set(jobs.active) <= {"batch pictures"} for jobs in self.window.findChildren(Jobs))
                )
            )
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if QApplication.focusWindow() is not self.front.windowHandle():
            self.front.activateWindow()
            QApplication.processEvents()

    @property
    def front(self):
        return QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        for event in (
            QDragEnterEvent(
                QPointF(9, 9) if qVersion() >= "6.12" else QPoint(9, 9), Qt.DropAction.CopyAction, data, LEFT, PLAIN
            ),
            QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, PLAIN),
        ):
            QApplication.sendEvent(self.window, event)
        self.settle()

    def click(self, widget, point=None, modifier=PLAIN):
        self.clicks += 1
        QTest.mouseClick(widget, LEFT, modifier, point or widget.rect().center())
        self.settle()

    def point_at(self, point):
        """Moves the pointer to this point of the window."""
        QCursor.setPos(self.window.mapToGlobal(point))
        QTest.mouseMove(self.window.windowHandle(), point)
        self.settle()

    def press(self, text):
        """Clicks the last visible button with this text. What follows a colon, as in Undo, may be left out."""
        visible = (button for button in self.front.findChildren(QAbstractButton) if button.isVisible())
        buttons = [button for button in visible if text in (button.text(), button.text().partition(":")[0])]
        assert buttons, f"no button {text!r}"
        assert buttons[-1].isEnabled(), f"{text!r} is disabled"
        self.click(buttons[-1], QPoint(8, buttons[-1].height() // 2))

    def choose(self, menu, text):
        """Clicks an entry of a menu. A button's menu is opened without its nested event loop."""
        if not menu.isVisible():
            menu.popup(self.window.mapToGlobal(QPoint(200, 100)))
        action = next(action for action in menu.actions() if action.text().startswith(text))
        self.click(menu, menu.actionGeometry(action).center())

    def add_step(self, steps, name):
        """Searches for a step below the button of a pipeline's or a container's list, and takes it."""
        self.click(steps.add_button)
        self.type(name)
        self.keys("Return")

    def choose_recent(self, text):
        self.choose(self.window.commands["recent"].menu(), text)

    def choose_suggestion(self, text):
        """Clicks an entry of the list below a text field."""
        self._click_entry(QApplication.activePopupWidget(), text)

    def open_and_click(self, choice, text):
        self.click(choice)
        time.sleep(QApplication.doubleClickInterval() / 1000)  # Until then, a list ignores the button's release.
        self.settle()
        self._click_entry(choice.view(), text)

    def _click_entry(self, view, text):
        entries = (view.model().index(row, 0) for row in range(view.model().rowCount()))
        point = view.visualRect(next(entry for entry in entries if entry.data().startswith(text))).center()
        QTest.mouseMove(view.viewport(), point)
        self.click(view.viewport(), point)

    def pick(self, choice, text):
        row = next(row for row in range(choice.count()) if choice.itemText(row).startswith(text))
        while choice.currentIndex() != row:
            QTest.keyClick(choice, Qt.Key.Key_Down if choice.currentIndex() < row else Qt.Key.Key_Up)
        self.settle()

    def keys(self, *sequences):
        for sequence in sequences:
            QTest.keySequence(self.front.focusWidget() or self.front, QKeySequence(sequence))
            self.settle()

    def type(self, text, field=None):
        field = field or self.front.focusWidget()
        field.setFocus()
        if not (isinstance(field, QLineEdit) and field.text() == ""):
            QTest.keySequence(field, QKeySequence("Ctrl+A"))
        QTest.keyClicks(field, text)
        self.settle()

    def go_to(self, page):
        self.click(self.window.tabs, self.window.tabs.tabRect(PAGES.index(page)).center())
        return self.window.page(page)

    def on_screen(self, x, y, pane=None):
        return (pane or self.canvas.mask_pane).to_screen(QPointF(x + 0.5, y + 0.5)).toPoint()

    def click_pixel(self, x, y, modifier=PLAIN):
        self.click(self.canvas.mask_pane.viewport(), self.on_screen(x, y), modifier)

    def color_at(self, x, y, pane=None):
        pane = pane or self.canvas.mask_pane
        return pane.grab().toImage().pixelColor(self.on_screen(x, y, pane) * pane.devicePixelRatio()).getRgb()[:3]

    def cell(self, name, column=NAME):
        index = self.table.model().index(self.rows().index(name), column)
        self.table.scrollTo(index)
        return self.table.visualRect(index).center()

    def click_row(self, name, column=NAME, modifier=PLAIN):
        self.click(self.table.viewport(), self.cell(name, column), modifier)

    def double_click_row(self, name, column):
        self.click_row(name, column)
        QTest.mouseDClick(self.table.viewport(), LEFT, PLAIN, self.cell(name, column))
        self.settle()

    def drag(self, widget, start, end):
        QTest.mousePress(widget, LEFT, PLAIN, start)
        for point in (start + QPoint(15, 0), end):
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, LEFT, PLAIN, end)
        self.settle()

    def drag_row(self, name, onto, offset=0):
        self.drag(self.table.viewport(), self.cell(name), self.cell(onto) + QPoint(0, offset))

    def rows(self):
        return [row.name for row in self.table.model().rows]

    def classes(self):
        return {label.index: label.name for label in self.workspace.palette.classes}

    def text(self):
        return "\n".join(label.text() for label in self.front.findChildren(QLabel) if label.isVisible())
