"""Ends once its window is painted: the program's for these arguments or, given none, an empty one."""

import os
import sys

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

run_event_loop = QApplication.exec


class FirstPaint(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False


def run_until_painted(*_):
    window = next(widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QMainWindow))
    window.resize(1440, 900)
    for widget in (window, *window.findChildren(QWidget)):
        widget.installEventFilter(FirstPaint(window))
    return run_event_loop()


if __name__ == "__main__":
    QApplication.exec = run_until_painted
    if sys.argv[1:]:
        from inspector.cli import main

        main()
    else:
        import pyqtgraph as pg

        application, empty = QApplication([]), QMainWindow()
        empty.setCentralWidget(pg.GraphicsView())
        empty.show()
        application.exec()
