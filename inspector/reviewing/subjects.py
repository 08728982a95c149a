"""A subject is a sample as a review reads it. It can be pickled, so that any process reads it in the same way."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from inspector.basics.values import Array
from inspector.dataset import Sample
from inspector.dataset.image import orientation_for, picture_of, turned, turned_size
from inspector.labeling.context import Context
from inspector.reviewing.remembering import digest
from inspector.scanning.cache import Key
from inspector.work import MEMORY


@dataclass(frozen=True, slots=True)
class Subject:
    sample: Sample
    orientation: int
    """The image is turned like this, as it is in the viewer."""
    size: tuple[int, int]
    """This is the size of the turned image."""
    no_data: float | None
    stamp: str | None

    @contextmanager
    def pixels(self) -> Iterator[Array]:
        """Gives the image's own values, and makes the threads take turns on huge ones."""
        with MEMORY.reserve(12 * self.size[0] * self.size[1]):
            yield turned(picture_of(self.sample.image_source.read()), self.orientation)

    def key(self, kind: type, *inputs: object) -> Key:
        """Returns the cache's key for a result that follows from the image and these inputs."""
        return Key(kind, self.sample.image, self.stamp and digest(self.stamp, self.orientation, *inputs))


def subjects_of(context: Context) -> list[Subject]:
    """Returns the samples in use whose image has a readable header."""
    subjects = []
    for sample, image, mask in context.scan:
        if (header := image.header) and not image.error:
            orientation = orientation_for(header, mask.header if mask else None, context.corrections.orientation)
            stamp = sample.image_source.stamp()
            subjects.append(Subject(sample, orientation, turned_size(header, orientation), header.no_data, stamp))
    return subjects
