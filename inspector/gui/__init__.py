"""This package is the window. Only it imports Qt and pyqtgraph, and `preflight` works without them."""

import os

# Otherwise pyqtgraph prefers PyQt6 where both are installed.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
