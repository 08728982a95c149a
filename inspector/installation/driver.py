"""This module asks NVIDIA's driver for its first GPU, and for the CUDA version that it supports."""

import re
import shutil
import subprocess
from dataclasses import dataclass

from inspector.basics.errors import reason
from inspector.installation.environment import release
from inspector.installation.probing import quoted
from inspector.work.children import NO_CONSOLE

_SMI_TIMEOUT = 15


@dataclass(frozen=True)
class Driver:
    gpu: str = ""
    cuda: str = ""
    """This is the newest CUDA version that the driver supports."""
    capability: tuple[int, ...] = ()
    """This is the GPU's compute capability, if the driver tells it."""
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
        # This is asked apart, since old drivers refuse a whole query that has this field.
        capability = _run(smi, "--query-gpu=compute_cap", "--format=csv,noheader").stdout.strip()
    except subprocess.TimeoutExpired:
        return Driver(error=f"it gave no answer within {_SMI_TIMEOUT} seconds")
    except OSError as error:
        return Driver(error=reason(error))
    return Driver(quoted(names.stdout.strip().partition("\n")[0]), cuda[1] if cuda else "", release(capability))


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
