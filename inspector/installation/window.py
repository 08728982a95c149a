"""This check tests whether the program's own window can open."""

from inspector.installation import qt
from inspector.installation.environment import Environment
from inspector.installation.model import Check, Status
from inspector.installation.packages import is_absent
from inspector.installation.probing import Answers, Steps

PACKAGES = {"PySide6": "PySide6-Essentials", "pyqtgraph": "pyqtgraph"}
STEPS: Steps = {"find-pyqtgraph": (), "find-PySide6": (), "load-PySide6.QtWidgets": ("find-PySide6",)}


def check_window(environment: Environment, answers: Answers) -> Check:
    # Without a display only the commands can be used, and they need no Qt.
    status: Status = "warning" if qt.lacks_display() else "error"
    if absent := [name for module, name in PACKAGES.items() if is_absent(module, answers[f"find-{module}"])]:
        message = f"The window needs {' and '.join(absent)}."
        return Check("qt", status, message, "Install what is missing.", environment.pip(*absent))
    x11 = qt.platform_plugin() == "xcb"
    if libraries := qt.missing_libraries(x11):
        message = f"The window needs system libraries that are missing: {', '.join(libraries)}."
        return Check("qt", status, message, "Install them.", f"sudo sh -c '{qt.install_command(x11)}'")
    if error := answers.get("load-PySide6.QtWidgets", answers["find-PySide6"]).error:
        command = environment.pip("--force-reinstall", PACKAGES["PySide6"])
        return Check("qt", status, f"Qt does not load: {error}.", "Install it again.", command)
    if qt.lacks_display():
        return Check("qt", "ok", "Qt loads. There is no display, which only the window needs.")
    return Check("qt", "ok", "Qt loads.")
