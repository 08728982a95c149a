"""This module defines the problems that are reported on predictions."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from inspector.basics.advice import joined
from inspector.basics.wording import listed


@dataclass(frozen=True)
class Problem:
    """A problem says which files were left out of a comparison, or may distort it."""

    code: str
    message: str
    files: tuple[str, ...] = field(default=(), repr=False)

    @property
    def summary(self) -> str:
        """Returns the message with the first few files."""
        examples = listed(self.files, 3, word=os.path.basename)
        return joined(self.message, f" See {examples}.") if self.files else self.message

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, "files": list(self.files)}


def problem_with(files: Iterable[str], code: str, message: str) -> list[Problem]:
    """Returns one problem, or none if there are no such files."""
    paths = tuple(files)
    return [Problem(code, message, paths)] if paths else []
