"""The user's corrections to a dataset. They live in the project and take effect on export."""

from dataclasses import dataclass

from inspector.errors import InspectorError
from inspector.wording import choose_from

ORIENTATIONS = ("stored", "exif")


@dataclass(frozen=True)
class Corrections:
    orientation: str | None = None
    """For images with an EXIF orientation whose mask's size cannot tell. Undecided, they stay as stored."""

    def __post_init__(self) -> None:
        if self.orientation is not None and self.orientation not in ORIENTATIONS:
            raise InspectorError(
                f"{self.orientation!r} is no orientation. {choose_from(self.orientation, ORIENTATIONS)}"
            )
