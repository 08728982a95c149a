"""Pictures grow with their page's width, and a scroll bar takes width away. The two must not chase each other."""

from itertools import product

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtWidgets import QApplication, QScrollArea

from inspector.gui.kit.gallery import Gallery
from tests.files import BLUE, RED, stripes, write_pairs

MOST_RESIZES = 50


class ResizeCounter(QObject):
    """This cuts an endless chain of resizes short, which would otherwise overflow the stack."""

    count = 0

    def eventFilter(self, watched, event):
        if event.type() != QEvent.Type.Resize:
            return False
        self.count += 1
        return self.count > MOST_RESIZES


def test_the_window_is_dragged_across_the_size_where_a_page_starts_to_scroll(user, tmp_path):
    user.drop(write_pairs(tmp_path / "wide", {name: stripes([RED, BLUE], (16, 40)) for name in "ab"}))
    page = user.go_to("Export")
    (area,) = [area for area in page.findChildren(QScrollArea) if area.findChildren(Gallery)]
    bar = area.verticalScrollBar()
    user.window.resize(1100, 400)
    user.settle()
    fitting = user.window.size() + QSize(0, bar.maximum())
    counter, restless, bars = ResizeCounter(), [], set()
    area.widget().installEventFilter(counter)
    for down, across in product(range(-4, 12), (0, -8, 8, -4, 4)):
        counter.count = 0
        user.window.resize(fitting + QSize(across, down))
        for _ in range(3):
            QApplication.processEvents()
        bars.add((bar.maximum() > 0, bar.isEnabled()))
        if counter.count > MOST_RESIZES:
            restless.append(user.window.size().toTuple())
    assert restless == []
    assert bars == {(True, True), (False, False)}
