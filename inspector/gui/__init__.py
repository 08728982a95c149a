"""The window. Only this package imports Qt and pyqtgraph, and `preflight` works without them."""
