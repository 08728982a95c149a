"""What the program and the child process of the real run say to each other."""

from dataclasses import dataclass

from inspector.basics.errors import InspectorError
from inspector.basics.values import Array
from inspector.basics.wording import choose_from
from inspector.batches.loader import Batch, Loader
from inspector.batches.picture import Shape
from inspector.batches.setup import Setup, Training
from inspector.dataset import Sample

DEVICES = ("auto", "cpu", "cuda", "mps")


def check_device(name: str) -> None:
    if name not in DEVICES:
        raise InspectorError(f"There is no device {name!r}. {choose_from(name, DEVICES)}")


@dataclass(frozen=True)
class RunRequest:
    samples: dict[int, tuple[Sample, int | None]]
    """Each with its class, if it has one as a whole."""
    batches: tuple[Batch, ...]
    training: Training
    device: str
    workers: int | None = None
    pictures_only: bool = False
    """Asks for the first batch's pictures in place of an outcome."""

    @classmethod
    def of(cls, setup: Setup, batches: tuple[Batch, ...], device: str) -> "RunRequest":
        samples = {
            at: (setup.scan.dataset.samples[at], setup.label_of(at)) for batch in batches for at in batch.samples
        }
        return cls(samples, batches, setup.training, device)


@dataclass(frozen=True)
class OwnDatasetRequest:
    """Runs the user's own Dataset."""

    path: str
    name: str
    loader: Loader
    device: str


@dataclass(frozen=True, eq=False)
class SamplePicture:
    """A transformed sample, made small and viewable."""

    shape: Shape
    image: Array
    """`[H, W, 3]` of uint8."""
    target: Array | None
    """`[H, W]` labels, or `[H, W, C]` as stored."""
    boxes: Array | None = None
    """`[K, 4]` as x1, y1, x2, y2 in shares of the image's sides."""
    extras: tuple[Array, ...] = ()
    """Like `image`: the picture that is the target, or the crops of the first regions."""


@dataclass(frozen=True)
class BatchPictures:
    samples: dict[int, SamplePicture]
    stages: list[SamplePicture]
    """The batch's first sample after each step, as far as it gets."""


@dataclass(frozen=True)
class Tick:
    done: int
    total: int
