"""This check compares the GPU that the driver shows with the one that torch can use."""

import os
import platform
import re
import sys

from inspector.installation.builds import NEWEST, build_for, install_for_gpu
from inspector.installation.driver import Driver
from inspector.installation.environment import Environment, release
from inspector.installation.model import Check
from inspector.installation.probing import Answers, Steps, passed

STEPS: Steps = {"build": ("load-torch",)}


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
        return Check("gpu", "error", message, *install_for_gpu(environment, driver, "Install a CUDA build."))
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is not None and re.search("No CUDA GPUs|invalid device", error):
        message = f"CUDA_VISIBLE_DEVICES={visible!r} hides {driver.gpu} from torch."
        unset = "set CUDA_VISIBLE_DEVICES=" if sys.platform == "win32" else "unset CUDA_VISIBLE_DEVICES"
        return Check("gpu", "warning", message, "Remove that variable to use the GPU.", unset)
    failure = f"{torch}, built for CUDA {build['cuda']}, cannot compute on {driver.gpu}: {error}."
    # No driver helps such a GPU, whatever the error says.
    is_dropped = release(build["cuda"]) >= (NEWEST.cuda,) and not NEWEST.has_code_for(driver.capability)
    if is_dropped or "no kernel image" in error:
        return Check("gpu", "error", failure, *install_for_gpu(environment, driver, "This build has no code for it."))
    is_a_generation_behind = () < release(driver.cuda)[:1] < release(build["cuda"])[:1]
    if is_a_generation_behind or re.search("driver.* (too old|insufficient)", error):
        limit = f", and the driver supports up to {driver.cuda}" if driver.cuda else ""
        message = f"The driver of {driver.gpu} is too old: {torch} was built for CUDA {build['cuda']}{limit}."
        advice = f"Update the NVIDIA driver to one for CUDA {build['cuda']}"
        if is_a_generation_behind and build_for(driver):
            advice += ", or use an older torch."
            return Check("gpu", "error", message, *install_for_gpu(environment, driver, advice))
        return Check("gpu", "error", message, f"{advice}. Then see its CUDA version.", "nvidia-smi")
    return Check("gpu", "error", failure, "See whether other programs fill the GPU. If not, restart.", "nvidia-smi")
