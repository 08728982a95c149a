"""This module loads the known causes from `causes.toml`."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files

from inspector.explaining.wordings import Clues

_NOT_INHERITED = ("wordings", "when", "guess", "in_frames_of")


@dataclass(frozen=True)
class Cause:
    name: str
    title: str
    wordings: Sequence[str]
    meaning: str
    fix: str
    details: Sequence[str] = ()
    """These sentences quote the message's shapes and numbers. The first whose fields are all known is used."""
    when: str = "always"
    """This is a key of `CONDITIONS`. Of the rows that share a wording, the first whose condition holds wins."""
    guess: str = ""
    """If the wordings have other causes too, this names them, to end the sentence "It also comes from ..."."""
    search: str = ""
    """This is a key of `SEARCHES`, if files of the dataset can be the cause."""
    decodes: bool = False
    """The search needs the images' pixels."""
    findings: Sequence[str] = ()
    """The remedies of these findings of `check` and `simulate` apply."""
    in_frames_of: str | None = None
    """This names an exception with an uninformative message. The wordings are then the lines of code that raise it."""
    symptom: bool = False
    """A symptom follows from another error, so any other cause in the text is preferred."""

    def describe(self, clues: Clues) -> str:
        for sentence in self.details:
            with suppress(KeyError):
                return f"{sentence.format_map(clues.spelled)} {self.meaning}"
        return self.meaning


def _rows() -> Iterator[Cause]:
    table = tomllib.loads(files("inspector.explaining").joinpath("causes.toml").read_text("utf-8"))
    for name, row in table.items():
        variants = row.pop("variants", ())
        yield Cause(name, **row)
        inherited = {key: value for key, value in row.items() if key not in _NOT_INHERITED}
        yield from (Cause(name, **inherited | variant) for variant in variants)


ROWS = tuple(_rows())
"""Each cause is followed by its variants, which have its name but their own wordings."""
CAUSES = {row.name: row for row in reversed(ROWS)}
