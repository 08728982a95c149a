"""A prompt is what the user has clicked so far, and a candidate is one answer to it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from inspector.basics.values import Array
from inspector.dataset.objects.region import Region
from inspector.reviewing.suspects import Box

Point = tuple[float, float]
"""A point is a pixel's row and column."""


@dataclass(frozen=True, eq=False)
class Candidate:
    enlarge: Callable[[], Region] = field(repr=False)
    score: float
    """This is the model's own guess at the region's IoU with the object."""
    logits: Array = field(repr=False)

    @cached_property
    def region(self) -> Region:
        """This is made when first used. A runner-up is often the whole background, and mostly never shown."""
        return self.enlarge()


@dataclass(frozen=True, eq=False)
class Prompt:
    """Its places are in the picture's pixels. It holds all that an answer depends on, so it can be asked again."""

    positive: tuple[Point, ...] = ()
    negative: tuple[Point, ...] = ()
    box: Box | None = None
    logits: Array | None = field(default=None, repr=False)
    """These are the logits of the candidate that this prompt refines."""
    earlier: "Prompt | None" = field(default=None, repr=False)
    """This is the prompt before the last click or box, to take that back."""

    def clicked(self, point: Point, is_positive: bool = True, chosen: Candidate | None = None) -> "Prompt":
        """Returns the prompt with one more point, which refines the candidate that the user saw."""
        later = replace(self, logits=chosen.logits if chosen else self.logits, earlier=self)
        if is_positive:
            return replace(later, positive=(*self.positive, point))
        return replace(later, negative=(*self.negative, point))

    def boxed(self, box: Box) -> "Prompt":
        """Returns the prompt with this box in place of any other. The points stay, and the answer starts afresh."""
        return replace(self, box=box, logits=None, earlier=self)
