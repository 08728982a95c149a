"""Real environments with stand-in packages, whose faults are worded as the real packages word them."""

import subprocess
import venv

NUMPY = """
__version__ = "2.1.0"
class array:
    def __init__(self, numbers, dtype=None): self.numbers = numbers
    def tolist(self): return self.numbers
"""
TORCH = """
import os, sys, time
from types import SimpleNamespace
__version__ = "2.6.0"
version = SimpleNamespace(cuda=None)
cuda = SimpleNamespace(get_device_name=lambda index: "Stand-in GPU")
def fail(error): raise error
def start_cuda(): raise AssertionError("Torch not compiled with CUDA enabled")
class tensor:
    def __init__(self, numbers): self.numbers, self.device = numbers, "cpu"
    def __add__(self, other): return tensor([a + b for a, b in zip(self.numbers, other.numbers)])
    def tolist(self): return self.numbers
    def numpy(self): return self
    def to(self, device):
        if device != "cpu": start_cuda()
        self.device = device
        return self
def from_numpy(array): return tensor(array.numbers)
"""
TORCHVISION_OPS = """
import torch
def nms(boxes, scores, threshold): return torch.tensor([0, 2])
"""
FILES = {
    "numpy/__init__.py": NUMPY,
    "torch/__init__.py": TORCH,
    "torchvision/__init__.py": "import torch\n__version__ = '0.21.0'\n",
    "torchvision/ops.py": TORCHVISION_OPS,
    "PIL/__init__.py": "",
    "PIL/Image.py": "",
    "pip/__init__.py": "",
}


class StandIn:
    """A healthy venv, until a test spoils it."""

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.folder, self.python = folder, folder / "bin/python"
        self.site = next(folder.glob("lib/python*/site-packages"))
        for name, source in FILES.items():
            (self.site / name).parent.mkdir(exist_ok=True)
            (self.site / name).write_text(source)

    def add(self, module, source):
        package = self.site / module / "__init__.py"
        with (package if package.exists() else self.site / f"{module}.py").open("a") as file:
            file.write(f"\n{source}\n")

    def words_of(self, command):
        """The arguments that pip gets when a shell runs the command."""
        (self.site / "pip/__main__.py").write_text("import sys; print(*sys.argv[1:], sep='\\n')")
        return subprocess.check_output(command, shell=True, text=True, cwd=self.folder).splitlines()


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def nvidia_smi(folder, cuda, capability="8.6"):
    """Without a capability, it refuses that field as drivers of the 470 series do."""
    banner = f"| NVIDIA-SMI 535.54.03    Driver Version: 535.54.03    CUDA Version: {cuda}     |"
    refusal = """echo 'Field "compute_cap" is not a valid field to query.'; exit 2"""
    answer = f"echo {capability}" if capability else refusal
    cases = f"'') echo '{banner}';; *compute_cap*) {answer};; *) echo 'NVIDIA RTX A4000';;"
    script(folder / "nvidia-smi", f'case "$1" in {cases} esac')
