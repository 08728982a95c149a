"""These are the messages between the program and the child process that runs torch."""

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
    """Each sample comes with its class index if the dataset is for classification."""
    batches: tuple[Batch, ...]
    training: Training
    device: str
    workers: int | None = None
    pictures_only: bool = False
    """The child returns previews of the first batch in place of an outcome."""

    @classmethod
    def of(cls, setup: Setup, batches: tuple[Batch, ...], device: str) -> "RunRequest":
        samples = {
            at: (setup.scan.dataset.samples[at], setup.label_of(at)) for batch in batches for at in batch.samples
        }
        return cls(samples, batches, setup.training, device)


@dataclass(frozen=True)
class OwnDatasetRequest:
    """This request runs the user's own Dataset."""

    path: str
    name: str
    loader: Loader
    device: str


@dataclass(frozen=True)
class WarmUp:
    """This request only imports the libraries."""


Request = RunRequest | OwnDatasetRequest | WarmUp


@dataclass(frozen=True, eq=False)
class SamplePicture:
    """This is a small preview of a transformed sample."""

    shape: Shape
    image: Array
    """The image is `[H, W, 3]` of uint8."""
    target: Array | None
    """The target is `[H, W]` labels, or `[H, W, C]` for a color mask as stored."""
    boxes: Array | None = None
    """The boxes are `[K, 4]`, with x1, y1, x2, y2 as fractions of the image's sides."""
    extras: tuple[Array, ...] = ()
    """These previews show a target that is a picture, or the crops of the first regions."""


@dataclass(frozen=True)
class BatchPictures:
    samples: dict[int, SamplePicture]
    after_steps: list[SamplePicture]
    """These previews show the batch's first sample after each step, up to a step that fails."""


@dataclass(frozen=True)
class OwnSample:
    """This is what the user's Dataset returned for one index."""

    index: int
    image_shape: Shape | None = None
    """The shapes have their axes as they were returned. They are None for what is not an array."""
    target_shape: Shape | None = None
    label: float | None = None
    """This is the target, if it is one number."""
    picture: SamplePicture | None = None


@dataclass(frozen=True)
class OwnBatch:
    """This shows some samples of one batch of the user's Dataset."""

    batch: Batch
    samples: tuple[OwnSample, ...]
