"""This module finds an environment's interpreter, and the commands that install packages into it."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from inspector.basics.shell import shell
from inspector.installation.probing import not_python, probe
from inspector.storage import PathLike, absolute
from inspector.work import Work

_INTERPRETERS = ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe", "python", "python3")


@dataclass(frozen=True)
class Environment:
    python: str
    version: str
    prefix: str
    has_pip: bool

    @property
    def is_ours(self) -> bool:
        return os.path.realpath(self.prefix) == os.path.realpath(sys.prefix)

    @property
    def has_conda_torch(self) -> bool:
        return any(Path(self.prefix, "conda-meta").glob("pytorch-[0-9]*.json"))

    def pip(self, *words: str) -> str:
        """Returns the command that installs into this environment, whichever one is active in the user's shell."""
        install = shell(self.python, "-m", "pip", "install", *words)
        if self.has_pip:
            return install
        if shutil.which("uv"):
            return shell("uv", "pip", "install", "--python", self.python, *words)
        return f"{shell(self.python, '-m', 'ensurepip')} && {install}"

    def conda(self, *words: str) -> str:
        tool = next(filter(shutil.which, ("conda", "mamba", "micromamba")), "conda")
        return shell(tool, "install", "--prefix", self.prefix, "-c", "conda-forge", *words)


def find_environment(python: PathLike | None, work: Work) -> Environment:
    interpreter = sys.executable if python is None else _interpreter(os.fspath(python))
    answer = probe(interpreter, {"python": ()}, work)["python"]
    if answer.error:
        raise not_python(interpreter, answer.error)
    return Environment(interpreter, **answer.facts)


def _interpreter(given: str) -> str:
    """Finds the interpreter without resolving links, since a venv's interpreter links to one outside the venv."""
    path = absolute(given)
    if given and os.path.isdir(path):
        for folder in (path, os.path.join(path, ".venv"), os.path.join(path, "venv")):
            for name in _INTERPRETERS:
                if os.path.isfile(candidate := os.path.join(folder, name)):
                    return os.path.normpath(candidate)
        raise not_python(given, "this folder holds no interpreter that exists")
    if os.path.isfile(path):
        return path
    if found := shutil.which(given):
        return absolute(found)
    raise not_python(given or "an empty path", "there is no such file, folder or command")


def release(version: str) -> tuple[int, ...]:
    """Returns (2, 2, 1) for `2.2.1+cpu`, and () for text that is no version."""
    match = re.match(r"\d+(\.\d+)*", version)
    return tuple(map(int, match[0].split("."))) if match else ()
