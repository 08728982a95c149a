"""A picture describes an image or a mask, without its pixels, as it passes through the transforms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from inspector.dataset.decoding import Header

Shape = tuple[int, ...]

IMAGE_MODES = ("stored", "rgb", "gray")
_PILLOW_DTYPES = ("uint8", "uint16", "int16", "int32", "float32")


class Raises(Exception):
    """The simulated library would raise an error here. The message is the library's, after the exception's type."""


class TooLarge(Raises):
    """The result is above our limit, so the library is never asked to make it."""


@dataclass(frozen=True, slots=True)
class Picture:
    channels: int
    height: int
    width: int
    dtype: str
    form: str
    """The form is `pillow`, `tensor` or `array`. Albumentations and files that Pillow cannot open give arrays."""
    dialect: str = "v1"
    role: str = "image"
    """The role decides which steps apply.

    An `image` gets all steps, and so does a `lone mask`, which has a pipeline of its own. A `mask` gets only the
    image's geometry. A `target` is a picture that gets the image's geometry and type conversions.
    """
    indexed: bool = False
    """The image has Pillow's mode P or 1, which Pillow always resamples by nearest neighbor."""
    draw: float = 0
    """While a step is predicted, this number from 0 to 1 stands for its random choice of a size."""
    fills: frozenset[float] = frozenset()
    """Padding has added these values to the mask."""
    filled_pixels: int = 0
    blended: bool = False
    scaled: bool = False
    normalized: bool = False
    crops: int = 0
    """FiveCrop or TenCrop has made a tuple of this many such pictures."""
    span: tuple[float, float] | None = None
    """These are the lowest and the highest value, where they are followed."""
    unsure_form: bool = False
    unsure_dtype: bool = False
    """An unknown step may have changed the form or the type, and no later step has settled it."""

    @classmethod
    def loaded(cls, header: Header, mode: str = "stored") -> "Picture":
        """Describes what `Image.open` returns or, for a file that Pillow cannot open, `np.load` or tifffile."""
        channels, dtype = header.channels, header.dtype
        if mode != "stored":
            return cls(3 if mode == "rgb" else 1, *header.size, "uint8", "pillow")
        if not opens_in_pillow(header):
            return cls(channels, *header.size, dtype, "array")
        if channels > 1 and dtype == "uint16":
            channels, dtype = max(channels, 4 if header.mode == "gray+alpha" else 3), "uint8"
        indexed = header.mode == "palette" or header.bits == 1
        return cls(channels, *header.size, "int32" if dtype == "int16" else dtype, "pillow", indexed=indexed)

    @property
    def size(self) -> tuple[int, int]:
        return (self.height, self.width)

    @property
    def shape(self) -> Shape:
        return (self.channels, self.height, self.width)

    def between(self, low: float, high: float) -> float:
        return low + self.draw * (high - low)

    def picked(self, choices: Sequence[int]) -> int:
        return choices[min(int(self.draw * len(choices)), len(choices) - 1)]

    def rescaled(self, factor: float, shift: float = 0) -> "Picture":
        """Multiplies the values by the factor, and then adds the shift."""
        if self.span is None:
            return self
        low, high = sorted(value * factor + shift for value in self.span)
        return replace(self, span=(low, high))

    def retyped(self) -> list["Picture"]:
        """Returns what else an unknown step may have made of this picture. The likeliest comes first."""
        forms = ["tensor", "pillow"] if self.unsure_form and self.dialect != "albumentations" else [self.form]
        dtypes = ["float32", "uint8"] if self.unsure_dtype else []
        pairs = [(form, dtype) for form in forms for dtype in dtypes if (form, dtype) != ("pillow", "float32")]
        return [replace(self, form=form, dtype=dtype, indexed=False) for form, dtype in pairs]

    def resized(self, height: int, width: int) -> "Picture":
        return replace(self, height=height, width=width)

    def resampled(self, interpolation: str) -> "Picture":
        is_smooth = not interpolation.startswith("nearest") and not (self.indexed and self.form == "pillow")
        # Torchvision v2 resamples a mask by nearest neighbor, whatever the image gets.
        is_at_risk = self.role == "lone mask" or (self.role, self.dialect) == ("mask", "albumentations")
        return replace(self, blended=True) if is_smooth and is_at_risk else self

    def filled(self, value: float, pixels: int = 0) -> "Picture":
        if self.role in ("image", "target"):
            return self
        if (self.dialect, self.dtype) == ("albumentations", "uint8"):  # OpenCV makes 0 of a fill such as -100.
            value = min(max(value, 0), 255)
        return replace(self, fills=self.fills | {value}, filled_pixels=self.filled_pixels + pixels)


def largest_value(dtype: str) -> float:
    """Returns the value that the libraries take for white in an image of this type."""
    return np.iinfo(dtype).max if "int" in dtype else 1


def opens_in_pillow(header: Header) -> bool:
    if header.format in ("NPY", "YUV", "MAT") or header.is_slice or header.mode in ("bands", "one-hot"):
        return False
    return header.dtype in (_PILLOW_DTYPES if header.channels == 1 else ("uint8", "uint16"))
