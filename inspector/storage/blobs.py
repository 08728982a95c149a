"""A blob is a sequence of bytes with a name, wherever it is kept."""

from dataclasses import dataclass
from typing import BinaryIO, Protocol

from inspector.storage.paths import stamp_of


class Blob(Protocol):
    @property
    def id(self) -> str:
        """Returns the name that users see, which for a plain file is its path."""

    @property
    def container(self) -> str:
        """Returns the path of the real file that holds the bytes."""

    def open(self) -> BinaryIO: ...

    def stamp(self) -> str | None:
        """Returns a text that changes whenever the bytes do, or None if they cannot be reached."""


@dataclass(frozen=True, slots=True)
class DiskFile:
    id: str

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return DiskFile, (self.id,)

    @property
    def container(self) -> str:
        return self.id

    def open(self) -> BinaryIO:
        return open(self.id, "rb")

    def stamp(self) -> str | None:
        return stamp_of(self.id)
