"""Finds out whether Qt can start, since it aborts the process when it cannot.

Run as a module, it prints the command that installs the missing system libraries, if any.
"""

import ctypes
import importlib.util
import os
import shutil
import sys

# Each library with its Debian and its Fedora package.
_BASE_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_X11_LIBRARIES = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def obstacle() -> str | None:
    """Why no window can open, with the next step."""
    if not all(importlib.util.find_spec(name) for name in ("PySide6", "pyqtgraph")):
        return "PySide6 or pyqtgraph is not installed. Run `pip install -e .` in the project's folder."
    if not sys.platform.startswith("linux"):
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        return "There is no display."
    if install := install_command(x11=platform == "xcb"):
        return f"Qt's system libraries are missing. Install them with: sudo sh -c '{install}'"
    if platform == "xcb" and not _display_answers():
        return f"There is no display: {os.environ['DISPLAY']} does not answer."
    return None


def install_command(x11: bool = True) -> str | None:
    if not sys.platform.startswith("linux"):
        return None
    libraries = _BASE_LIBRARIES | (_X11_LIBRARIES if x11 else {})
    missing = [packages for name, packages in libraries.items() if not _loads(name)]
    if not missing:
        return None
    if shutil.which("dnf"):
        return f"dnf install -y {' '.join(sorted({fedora for _, fedora in missing}))}"
    return f"apt-get update && apt-get install -y {' '.join(debian for debian, _ in missing)}"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    # It stays open: an X server resets when its last client leaves, and would turn Qt away meanwhile.
    return not xcb.xcb_connection_has_error(connection)


if __name__ == "__main__":
    print(install_command() or "")
