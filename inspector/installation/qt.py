"""This module knows which system libraries and display Qt needs."""

import ctypes
import os
import shutil
import sys

# These map each library to its Debian and its Fedora package.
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


def platform_plugin() -> str:
    return os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")


def lacks_display() -> bool:
    return sys.platform.startswith("linux") and platform_plugin() == "xcb" and not os.environ.get("DISPLAY")


def missing_libraries(x11: bool) -> dict[str, tuple[str, str]]:
    if not sys.platform.startswith("linux"):
        return {}
    libraries = _BASE_LIBRARIES | (_X11_LIBRARIES if x11 else {})
    return {name: packages for name, packages in libraries.items() if not _loads(name)}


def install_command(x11: bool = True) -> str | None:
    if not (missing := missing_libraries(x11).values()):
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
