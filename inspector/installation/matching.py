"""These checks test whether NumPy and torchvision work with torch. Version numbers only choose the advice."""

from inspector.installation.builds import FIRST_TORCH_FOR_NUMPY_2, Fix, install_newest, install_pair
from inspector.installation.driver import Driver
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


def check_conversion(environment: Environment, answers: Answers, driver: Driver) -> Check | None:
    if "convert" not in answers:
        return None
    numpy, torch = _version(answers, "numpy"), _version(answers, "torch")
    if error := answers["convert"].error:
        message = (
            f"NumPy {numpy} does not match torch {torch}. Converting an array fails: {error}. Libraries may "
            'report this as something else, such as "Unable to create tensor, you should probably activate padding".'
        )
        return Check("numpy-torch", "error", message, *_numpy_fix(environment, driver, numpy, torch))
    for name in ("torch", "torchvision"):
        if passed(answers, f"load-{name}") and BUILT_FOR_OTHER_NUMPY.search(answers[f"load-{name}"].log):
            message = f"Arrays convert, but importing {name} warns of a module that was not built for NumPy {numpy}."
            return Check("numpy-torch", "warning", message, *_numpy_fix(environment, driver, numpy, torch))
    return Check("numpy-torch", "ok", "An array converts to a tensor, and a tensor to an array.")


def _numpy_fix(environment: Environment, driver: Driver, numpy: str, torch: str) -> Fix:
    restart = "Then restart any running notebook."
    if release(numpy) < (2,) or release(torch) >= FIRST_TORCH_FOR_NUMPY_2:
        advice = f"Replace NumPy, which is too old for this torch or mixed from two installs. {restart}"
        return advice, environment.pip("--upgrade", "--force-reinstall", "numpy")
    if environment.is_ours:
        return install_newest(environment, driver, torch, "Upgrade torch, since this program needs NumPy 2.")
    first = ".".join(map(str, FIRST_TORCH_FOR_NUMPY_2))
    return f"Go back to NumPy 1, or else upgrade to torch {first} or newer. {restart}", environment.pip("numpy<2")


def check_torchvision(environment: Environment, answers: Answers, driver: Driver) -> Check | None:
    if not (loading := answers.get("load-torchvision")):
        return None
    torch = _version(answers, "torch")
    if is_absent("torchvision", loading):
        status: Status = "error" if environment.is_ours else "warning"
        fix = install_pair(environment, driver, torch, "Install the one for this torch.")
        return Check("torchvision", status, "torchvision is not installed.", *fix)
    if loading.missing and not loading.missing.startswith("torch"):
        fix = install_pair(environment, driver, torch, "Install what it needs.")
        return Check("torchvision", "error", f"torchvision does not load: {loading.error}.", *fix)
    advice = "Install both together, so that their versions and their CPU or CUDA builds agree."
    fix = install_pair(environment, driver, torch, advice, "--force-reinstall")
    if loading.error:
        message = f"torchvision does not load with torch {torch}: {loading.error}."
        return Check("torchvision", "error", message, *fix)
    name = f"torchvision {_version(answers, 'torchvision')}"
    for step, device in (("nms-cpu", "CPU"), ("nms-cuda", "GPU")):
        if step in answers and (error := answers[step].error):
            message = f"{name} does not match torch {torch}. Calling nms on the {device} fails: {error}."
            return Check("torchvision", "error", message, *fix)
    return Check("torchvision", "ok", f"{name} runs its nms operator.")


def _version(answers: Answers, name: str) -> str:
    return answers[f"load-{name}"].facts["version"]
