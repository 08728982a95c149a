"""This module decides how pipelines that were read replace those that a project has."""

from dataclasses import dataclass, replace
from difflib import get_close_matches

from inspector.basics.wording import listed
from inspector.batches.parsing.reading import Reading
from inspector.batches.pipeline import Pipeline

_MOST_NAMES = 12


@dataclass(frozen=True)
class Pipelines:
    """These are the pipelines that the user's code gives. Each is None if no code was given for it."""

    image: Pipeline | None
    mask: Pipeline | None = None
    guessed_mask: Pipeline | None = None
    """The image's code seems to send the mask through this."""
    is_together: bool = False
    """The user says that the mask moves with the image."""
    unused_values: str = ""

    def replacing(self, image: Pipeline, mask: Pipeline | None, has_masks: bool) -> dict[str, Pipeline | None]:
        """Returns the changes to a project with these pipelines. A guess never replaces the user's own mask steps."""
        if self.mask or self.is_together:
            mask = self.mask
        elif self.image and (mask is None or mask.mask_guess):
            mask = self.guessed_mask if has_masks else None
        image = self.image or image
        if self.is_together:
            image = replace(image, mask_guess="")
        if self.unused_values:
            image = replace(image, unused_values=self.unused_values)
        return {"pipeline": image, "mask_pipeline": mask}


def as_in_code(name: str) -> str:
    """Spells a name that the user gives as `ast.unparse` would."""
    return name.strip().replace('"', "'")


def warning_of_unused(given: list[str], readings: list[Reading]) -> str:
    unused = [name for name in map(as_in_code, given) if not any(name in reading.used for reading in readings)]
    if not unused:
        return ""
    names = list(dict.fromkeys(name for reading in readings for name in reading.settable))
    sentences = [f"The code has no {listed([name[:60] for name in unused], _MOST_NAMES)} to set."]
    if close := get_close_matches(unused[0], names, n=1):
        sentences.append(f"Did you mean {close[0]}?")
    if names:
        sentences.append(f"The steps read {listed(names, _MOST_NAMES)}.")
    else:
        sentences.append("The steps read no name that could be set.")
    return " ".join(sentences)
