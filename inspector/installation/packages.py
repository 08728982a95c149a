"""These checks test whether packages are installed and can be imported, and whether our own window can open."""

import re
from collections.abc import Mapping
from dataclasses import replace

from inspector.basics.shell import shell
from inspector.installation import qt
from inspector.installation.builds import install_newest, install_pair
from inspector.installation.driver import Driver
from inspector.installation.environment import Environment
from inspector.installation.model import Check, Status
from inspector.installation.probing import Answer, Answers, Steps

# These map each module to the name of the package that installs it.
TRAINING = {"PIL.Image": "pillow"}
OURS = TRAINING | {
    "cachetools": "cachetools",
    "chardet": "chardet",
    "click": "click",
    "defusedxml": "defusedxml",
    "filelock": "filelock",
    "huggingface_hub": "huggingface-hub",
    "imagecodecs": "imagecodecs",
    "jinja2": "jinja2",
    "msgspec": "msgspec",
    "nibabel": "nibabel",
    "platformdirs": "platformdirs",
    "pyarrow": "pyarrow",
    "pycocotools.mask": "pycocotools",
    "rich": "rich",
    "scipy.io": "scipy",
    "tifffile": "tifffile",
    "transformers": "transformers",
    "yaml": "PyYAML",
}
_NEED_NUMPY = ("imagecodecs", "nibabel", "pycocotools.mask", "scipy.io", "tifffile", "transformers")
BUILT_FOR_OTHER_NUMPY = re.compile(
    r"compiled using NumPy 1\.x|_ARRAY_API not found|numpy\.dtype size changed|multiarray failed to import"
    r"|compiled against (API|ABI) version|Failed to initialize NumPy"
)
WINDOW_PACKAGES = {"PySide6": "PySide6-Essentials", "pyqtgraph": "pyqtgraph"}
WINDOW_STEPS: Steps = {"find-pyqtgraph": (), "find-PySide6": (), "load-PySide6.QtWidgets": ("find-PySide6",)}


def steps(environment: Environment) -> Steps:
    return {f"load-{module}": ("load-numpy",) if module in _NEED_NUMPY else () for module in _of(environment)}


def check_packages(environment: Environment, answers: Answers) -> Check:
    tried = {module: name for module, name in _of(environment).items() if f"load-{module}" in answers}
    status: Status = "error" if environment.is_ours else "warning"
    failed = {module: answer for module in tried if (answer := answers[f"load-{module}"]).error}
    if not failed:
        return Check("packages", "ok", f"These load: {', '.join(tried.values())}.")
    message = " ".join(_failure(tried[module], module, answer) for module, answer in failed.items())
    absent = all(is_absent(module, answer) for module, answer in failed.items())
    options = () if absent else ("--upgrade", "--force-reinstall")
    command = environment.pip(*options, *(tried[module] for module in failed))
    return Check("packages", status, message, "Install what is missing or broken.", command)


def check_import(environment: Environment, name: str, answer: Answer) -> Check:
    """Checks the import of one package whose module has the same name."""
    if not answer.error:
        return Check(name, "ok", f"{name} {answer.facts['version']} loads.")
    message = _failure(name, name, answer)
    if is_absent(name, answer):
        return Check(name, "error", message, "Install it.", environment.pip(name))
    if answer.missing and not answer.missing.startswith(name):
        return Check(name, "error", message, "Install what it needs.", environment.pip(name))
    return Check(name, "error", message, _again(environment, name), environment.pip("--force-reinstall", name))


def check_torch(environment: Environment, answers: Answers, driver: Driver) -> Check:
    """Checks the import of torch. Its commands keep the installed build, or choose one for the GPU."""
    answer, check = answers["load-torch"], check_import(environment, "torch", answers["load-torch"])
    version = answers["installed-torch"].facts.get("version", "")
    if not answer.error or (answer.missing and not answer.missing.startswith("torch")):
        return check
    if is_absent("torch", answer):
        advice, command = install_newest(environment, driver, "", check.advice)
    elif BUILT_FOR_OTHER_NUMPY.search(answer.error + answer.log):
        advice, command = install_newest(environment, driver, version, "It was built for another NumPy.")
    elif version:
        advice, command = install_pair(environment, driver, version, check.advice, "--force-reinstall")
    elif environment.has_conda_torch:
        advice, command = check.advice, environment.conda("--force-reinstall", "pytorch")
    else:
        return check
    return replace(check, advice=advice, command=command)


def _again(environment: Environment, name: str) -> str:
    where = shell(environment.python, "-X", "faulthandler", "-c", f"import {name}")
    return f"Install it again. If that does not help, `{where}` shows where it stops."


def is_absent(module: str, answer: Answer) -> bool:
    return answer.missing in (module, module.partition(".")[0])


def _failure(name: str, module: str, answer: Answer) -> str:
    return f"{name} is not installed." if is_absent(module, answer) else f"{name} does not load: {answer.error}."


def _of(environment: Environment) -> Mapping[str, str]:
    return OURS if environment.is_ours else TRAINING


def check_window(environment: Environment, answers: Answers) -> Check:
    # Without a display only the commands can be used, and they need no Qt.
    status: Status = "warning" if qt.lacks_display() else "error"
    if absent := [name for module, name in WINDOW_PACKAGES.items() if is_absent(module, answers[f"find-{module}"])]:
        message = f"The window needs {' and '.join(absent)}."
        return Check("qt", status, message, "Install what is missing.", environment.pip(*absent))
    x11 = qt.platform_plugin() == "xcb"
    if libraries := qt.missing_libraries(x11):
        message = f"The window needs system libraries that are missing: {', '.join(libraries)}."
        return Check("qt", status, message, "Install them.", f"sudo sh -c '{qt.install_command(x11)}'")
    if error := answers.get("load-PySide6.QtWidgets", answers["find-PySide6"]).error:
        command = environment.pip("--force-reinstall", WINDOW_PACKAGES["PySide6"])
        return Check("qt", status, f"Qt does not load: {error}.", "Install it again.", command)
    if qt.lacks_display():
        return Check("qt", "ok", "Qt loads. There is no display, which only the window needs.")
    return Check("qt", "ok", "Qt loads.")
