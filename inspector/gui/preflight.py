"""Finds out whether Qt can start, since it aborts the process when it cannot.

Run as a module, it prints the command that installs the missing system libraries, if any.
"""

import ctypes
import importlib.util
import os
import sys

from inspector.installation.qt import install_command, lacks_display, platform_plugin


def obstacle() -> str | None:
    """Returns why no window can open, with the next step, or None if one can."""
    if not all(importlib.util.find_spec(name) for name in ("PySide6", "pyqtgraph")):
        return "PySide6 or pyqtgraph is not installed. Run `pip install -e .` in the project's folder."
    if not sys.platform.startswith("linux"):
        return None
    platform = platform_plugin()
    if lacks_display():
        return "There is no display."
    if install := install_command(x11=platform == "xcb"):
        return f"Qt's system libraries are missing. Install them with: sudo sh -c '{install}'"
    if platform == "xcb" and not _display_answers():
        return f"There is no display: {os.environ['DISPLAY']} does not answer."
    return None


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    # It stays open: an X server resets when its last client leaves, and would turn Qt away meanwhile.
    return not xcb.xcb_connection_has_error(connection)


if __name__ == "__main__":
    print(install_command() or "")
