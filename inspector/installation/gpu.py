"""This check compares the GPU that the driver shows with the one that torch can use."""

import os
import platform
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass

from inspector.basics.errors import reason
from inspector.installation.environment import Environment, release
from inspector.installation.model import Check
from inspector.installation.probing import Answers, Steps, passed, quoted
from inspector.work.children import NO_CONSOLE

STEPS: Steps = {"build": ("load-torch",)}
_SMI_TIMEOUT = 15
# For a driver's major CUDA version, these are the releases whose default build runs on it.
_TORCH_FOR_DRIVER = {11: ("torch<2.1", "numpy<2"), 12: ("torch<2.10",)}


@dataclass(frozen=True)
class Driver:
    gpu: str = ""
    cuda: str = ""
    """This is the newest CUDA version that the driver supports."""
    error: str = ""


def ask_driver() -> Driver:
    if not (smi := shutil.which("nvidia-smi")):
        return Driver()
    try:
        names = _run(smi, "--query-gpu=name", "--format=csv,noheader")
        if names.returncode:
            said = quoted(names.stdout + names.stderr) or f"exit status {names.returncode}"
            return Driver() if "No devices were found" in said else Driver(error=said)
        cuda = re.search(r"CUDA (?:UMD )?Version\s*:\s*(\d+\.\d+)", _run(smi).stdout)
    except subprocess.TimeoutExpired:
        return Driver(error=f"it gave no answer within {_SMI_TIMEOUT} seconds")
    except OSError as error:
        return Driver(error=reason(error))
    return Driver(quoted(names.stdout.strip().partition("\n")[0]), cuda[1] if cuda else "")


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_SMI_TIMEOUT,
        creationflags=NO_CONSOLE,
    )


def steps(driver: Driver) -> Steps:
    if sys.platform == "darwin":
        return {**STEPS, "compute-mps": ("build",)} if platform.machine() == "arm64" else STEPS
    trial = {**STEPS, "compute-cuda": ("build",)}
    return trial | {"nms-cuda": ("compute-cuda", "nms-cpu")} if driver.gpu else trial


def check_gpu(environment: Environment, answers: Answers, driver: Driver) -> Check | None:
    if not passed(answers, "build"):
        return None
    for step in ("compute-cuda", "compute-mps"):
        if passed(answers, step):
            return Check("gpu", "ok", f"torch computes on {answers[step].facts['name']}.")
    if driver.error:
        advice = "Restart the computer if the NVIDIA driver was just updated, or else install it again. Then test it."
        return Check("gpu", "warning", f"nvidia-smi fails: {driver.error}.", advice, "nvidia-smi")
    if not driver.gpu or "compute-cuda" not in answers:
        return Check("gpu", "ok", "No GPU was found, so torch uses the CPU.")
    return _unused_gpu(environment, answers, driver)


def _unused_gpu(environment: Environment, answers: Answers, driver: Driver) -> Check:
    torch = f"torch {answers['load-torch'].facts['version']}"
    build, error = answers["build"].facts, answers["compute-cuda"].error
    if not build["cuda"]:
        kind = "a ROCm build" if build["hip"] else "a CPU-only build"
        message = f"nvidia-smi shows {driver.gpu}, but {torch} is {kind}."
        return Check("gpu", "error", message, *_cuda_build(environment, driver, "Install a CUDA build."))
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is not None and re.search("No CUDA GPUs|invalid device", error):
        message = f"CUDA_VISIBLE_DEVICES={visible!r} hides {driver.gpu} from torch."
        unset = "set CUDA_VISIBLE_DEVICES=" if sys.platform == "win32" else "unset CUDA_VISIBLE_DEVICES"
        return Check("gpu", "warning", message, "Remove that variable to use the GPU.", unset)
    is_a_generation_behind = () < release(driver.cuda)[:1] < release(build["cuda"])[:1]
    if is_a_generation_behind or re.search("driver.* (too old|insufficient)", error):
        limit = f", and the driver supports up to {driver.cuda}" if driver.cuda else ""
        message = f"The driver of {driver.gpu} is too old: {torch} was built for CUDA {build['cuda']}{limit}."
        advice = f"Update the NVIDIA driver to one for CUDA {build['cuda']}"
        if is_a_generation_behind and _older_torch(driver):
            advice += ", or use an older torch."
            return Check("gpu", "error", message, *_cuda_build(environment, driver, advice))
        return Check("gpu", "error", message, f"{advice}. Then see its CUDA version.", "nvidia-smi")
    message = f"{torch}, built for CUDA {build['cuda']}, cannot compute on {driver.gpu}: {error}."
    if "no kernel image" in error:
        advice = (
            "This build has no code for that GPU. A new GPU needs a newer torch, and a very old one an older torch."
        )
        return Check("gpu", "error", message, *_cuda_build(environment, driver, advice))
    return Check("gpu", "error", message, "See whether other programs fill the GPU. If not, restart.", "nvidia-smi")


def _cuda_build(environment: Environment, driver: Driver, advice: str) -> tuple[str, str]:
    if environment.has_conda_torch:
        return advice, environment.conda("pytorch-gpu", "torchvision")
    if sys.platform == "win32":
        advice += " pip's default build for Windows has no CUDA: add the --index-url from PyTorch's Get Started page."
    torch = _older_torch(driver) or ("torch",)
    return advice, environment.pip("--upgrade", "--force-reinstall", *torch, "torchvision")


def _older_torch(driver: Driver) -> tuple[str, ...]:
    return _TORCH_FOR_DRIVER.get(release(driver.cuda)[0], ()) if driver.cuda else ()
