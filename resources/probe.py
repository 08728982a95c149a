"""This script runs checks in the environment that `doctor` examines: `python probe.py FOLDER STEP...`.

It needs Python 3.8 and the standard library only. Each step leaves its standard error in FOLDER/STEP.log and its result
in FOLDER/STEP.json, so neither noise nor a crash costs an answer. It stops at the first step that fails.
"""

import contextlib
import importlib
import importlib.util
import json
import os
import sys
import traceback

BOXES = [[0.0, 0.0, 10.0, 10.0], [1.0, 1.0, 10.0, 10.0], [20.0, 20.0, 30.0, 30.0]]
SCORES = [0.9, 0.8, 0.7]


def python():
    return {
        "version": ".".join(map(str, sys.version_info[:3])),
        "prefix": sys.prefix,
        "has_pip": importlib.util.find_spec("pip") is not None,
    }


def find(name):
    # A folder that an uninstall left behind imports as an empty namespace package.
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin in (None, "namespace"):
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    return {}


def installed(name):
    """The installer's record names the build also of a package that cannot be imported."""
    from importlib import metadata

    try:
        return {"version": metadata.version(name) or ""}
    except metadata.PackageNotFoundError:
        return {"version": ""}


def load(name):
    find(name)
    module = importlib.import_module(name)
    return {"version": str(getattr(module, "__version__", ""))}


def convert():
    import numpy
    import torch

    numbers = [[1.0, 2.0], [3.0, 4.0]]
    expect(torch.from_numpy(numpy.array(numbers, dtype="float32")).tolist(), numbers)
    expect(torch.tensor(numbers).numpy().tolist(), numbers)
    return {}


def nms(device):
    import torch
    import torchvision.ops

    kept = torchvision.ops.nms(torch.tensor(BOXES).to(device), torch.tensor(SCORES).to(device), 0.5)
    expect(kept.tolist(), [0, 2])
    return {}


def build():
    import torch

    return {"cuda": torch.version.cuda, "hip": getattr(torch.version, "hip", None)}


def compute(device):
    """A GPU can be available and still lack kernels in this build, so it has to do a sum."""
    import torch

    tensor = torch.tensor([1.0, 2.0]).to(device)
    expect((tensor + tensor).tolist(), [2.0, 4.0])
    return {"name": torch.cuda.get_device_name(0) if device == "cuda" else "Apple's GPU"}


def expect(found, wanted):
    if found != wanted:
        raise ValueError(f"got {found} in place of {wanted}")


def attempt(step):
    action, *arguments = step.split("-")
    try:
        return {"facts": ACTIONS[action](*arguments)}
    except BaseException as error:  # Some packages call sys.exit on import.
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        return {"error": "".join(traceback.format_exception_only(type(error), error)), "missing": missing}


def main(folder, *steps):
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    with contextlib.suppress(ImportError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A crash would leave a core file in the user's folder.
    for step in steps:
        stem = os.path.join(folder, step)
        with open(stem + ".log", "ab") as log:
            os.dup2(log.fileno(), 2)
        result = attempt(step)
        with open(stem + ".part", "w") as file:
            json.dump(result, file, default=str)
        os.replace(stem + ".part", stem + ".json")
        if "error" in result:
            break
    os._exit(0)  # Broken libraries also hang or crash on the way out.


ACTIONS = {action.__name__: action for action in (python, find, installed, load, convert, nms, build, compute)}

if __name__ == "__main__":
    main(*sys.argv[1:])
