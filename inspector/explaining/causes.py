"""The one table of causes. It lives in `causes.toml`."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files

from inspector.explaining.wordings import Clues


@dataclass(frozen=True)
class Cause:
    name: str
    title: str
    wordings: Sequence[str]
    meaning: str
    fix: str
    details: Sequence[str] = ()
    """Sentences about the message's shapes and numbers. The first that the wording can fill is used."""
    when: str = "always"
    """One of `CONDITIONS`. Of the rows that share a wording, the first whose condition holds is the cause."""
    search: str | None = None
    """One of `SEARCHES`, for a cause that files can be behind."""
    decodes: bool = False
    """The search needs the images' pixels."""
    findings: Sequence[str] = ()
    """The findings of `check` and `simulate` whose fixes apply."""
    in_frames_of: str | None = None
    """An exception whose message tells nothing. The wordings are then the source lines that raise it."""
    symptom: bool = False
    """It follows from another error, so any other cause in the text comes first."""

    def describe(self, clues: Clues) -> str:
        for sentence in self.details:
            with suppress(KeyError):
                return f"{sentence.format_map(clues.spelled)} {self.meaning}"
        return self.meaning


_TABLE = tomllib.loads(files("inspector.explaining").joinpath("causes.toml").read_text("utf-8"))
CAUSES = {name: Cause(name, **row) for name, row in _TABLE.items()}
