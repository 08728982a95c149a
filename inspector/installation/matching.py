"""These checks test whether NumPy and torchvision work with torch. Version numbers only choose the advice."""

import sys

from inspector.installation.environment import Environment, release
from inspector.installation.model import Check, Status
from inspector.installation.packages import BUILT_FOR_OTHER_NUMPY, is_absent
from inspector.installation.probing import Answers, Steps, passed

STEPS: Steps = {
    "load-torch": (),
    "convert": ("load-numpy", "load-torch"),
    "load-torchvision": ("load-numpy", "load-torch"),
    "nms-cpu": ("load-torchvision",),
}
_FIRST_TORCH_FOR_NUMPY_2 = (2, 4, 1) if sys.platform == "win32" else (2, 3)
# torch 1.13 goes with torchvision 0.14, and torch 2.6 with 0.21.
_TORCHVISION_LEAD = {1: 1, 2: 15}


def check_conversion(environment: Environment, answers: Answers) -> Check | None:
    if "convert" not in answers:
        return None
    numpy, torch = _version(answers, "numpy"), _version(answers, "torch")
    if error := answers["convert"].error:
        message = (
            f"NumPy {numpy} does not match torch {torch}. Converting an array fails: {error}. Libraries may "
            'report this as something else, such as "Unable to create tensor, you should probably activate padding".'
        )
        return Check("numpy-torch", "error", message, *_numpy_fix(environment, numpy, torch))
    for name in ("torch", "torchvision"):
        if passed(answers, f"load-{name}") and BUILT_FOR_OTHER_NUMPY.search(answers[f"load-{name}"].log):
            message = f"Arrays convert, but importing {name} warns of a module that was not built for NumPy {numpy}."
            return Check("numpy-torch", "warning", message, *_numpy_fix(environment, numpy, torch))
    return Check("numpy-torch", "ok", "An array converts to a tensor, and a tensor to an array.")


def _numpy_fix(environment: Environment, numpy: str, torch: str) -> tuple[str, str]:
    restart = "Then restart any running notebook."
    if release(numpy) < (2,) or release(torch) >= _FIRST_TORCH_FOR_NUMPY_2:
        advice = f"Replace NumPy, which is too old for this torch or mixed from two installs. {restart}"
        return advice, environment.pip("--upgrade", "--force-reinstall", "numpy")
    if environment.is_ours:
        return "Upgrade torch, since this program needs NumPy 2.", environment.pip("--upgrade", "torch", "torchvision")
    first = ".".join(map(str, _FIRST_TORCH_FOR_NUMPY_2))
    return f"Go back to NumPy 1, or else upgrade to torch {first} or newer. {restart}", environment.pip("numpy<2")


def check_torchvision(environment: Environment, answers: Answers) -> Check | None:
    if not (loading := answers.get("load-torchvision")):
        return None
    torch = _version(answers, "torch")
    if is_absent("torchvision", loading):
        status: Status = "error" if environment.is_ours else "warning"
        command = _install_pair(environment, torch)
        return Check("torchvision", status, "torchvision is not installed.", "Install the one for this torch.", command)
    if loading.missing and not loading.missing.startswith("torch"):
        message = f"torchvision does not load: {loading.error}."
        return Check("torchvision", "error", message, "Install what it needs.", _install_pair(environment, torch))
    advice = "Install both together, so that their versions and their CPU or CUDA builds agree."
    command = _install_pair(environment, torch, "--force-reinstall")
    if loading.error:
        message = f"torchvision does not load with torch {torch}: {loading.error}."
        return Check("torchvision", "error", message, advice, command)
    name = f"torchvision {_version(answers, 'torchvision')}"
    for step, device in (("nms-cpu", "CPU"), ("nms-cuda", "GPU")):
        if step in answers and (error := answers[step].error):
            message = f"{name} does not match torch {torch}. Calling nms on the {device} fails: {error}."
            return Check("torchvision", "error", message, advice, command)
    return Check("torchvision", "ok", f"{name} runs its nms operator.")


def _install_pair(environment: Environment, torch: str, *options: str) -> str:
    numbers = release(torch)
    version = ".".join(map(str, numbers))
    if environment.has_conda_torch:
        return environment.conda(*options, f"pytorch={version}", "torchvision")
    if len(numbers) < 2 or numbers[0] not in _TORCHVISION_LEAD or torch.partition("+")[0] != version:
        return environment.pip(*options, "torch", "torchvision")  # A nightly or a vendor's build has no release.
    series = numbers[1] + _TORCHVISION_LEAD[numbers[0]]
    # Installing torch again also installs the newest NumPy, which an old torch cannot use.
    numpy = ("numpy<2",) if numbers < _FIRST_TORCH_FOR_NUMPY_2 else ()
    return environment.pip(*options, f"torch=={version}", f"torchvision==0.{series}.*", *numpy)


def _version(answers: Answers, name: str) -> str:
    return answers[f"load-{name}"].facts["version"]
