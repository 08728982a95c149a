"""What prediction knows of an image or a mask on its way through a pipeline."""

from dataclasses import dataclass, replace

from inspector.dataset.decoding import Header

Shape = tuple[int, ...]

IMAGE_MODES = ("stored", "rgb", "gray")
_PILLOW_DTYPES = ("uint8", "uint16", "int16", "int32", "float32")


class Raises(Exception):
    """The library would raise here. The message is its own, with the exception's type in front."""


class TooLarge(Raises):
    """The result is above our limit, so the library is never asked to make it."""


@dataclass(frozen=True, slots=True)
class Picture:
    channels: int
    height: int
    width: int
    dtype: str
    form: str
    """`pillow`, `tensor`, or `array`: what Albumentations takes, and what Pillow cannot open."""
    dialect: str = "v1"
    role: str = "image"
    """`image`; `mask`, which only gets the image's geometry; `lone mask`, which is treated as an image; or `target`, a
    picture that gets the image's geometry and conversions."""
    indexed: bool = False
    """In Pillow's mode P or 1, which it only ever resamples by nearest."""
    draw: float = 0
    """The sample's draw from 0 to 1, for steps whose size is random."""
    fills: frozenset[float] = frozenset()
    """The values that padding has added to a mask."""
    filled_pixels: int = 0
    blended: bool = False
    scaled: bool = False
    normalized: bool = False

    @classmethod
    def loaded(cls, header: Header, mode: str = "stored") -> "Picture":
        """What `Image.open` gives, or else `np.load` or tifffile."""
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

    def resized(self, height: int, width: int) -> "Picture":
        return replace(self, height=height, width=width)

    def resampled(self, interpolation: str) -> "Picture":
        is_smooth = not interpolation.startswith("nearest") and not (self.indexed and self.form == "pillow")
        return replace(self, blended=True) if is_smooth and self.role == "lone mask" else self

    def filled(self, value: float, pixels: int = 0) -> "Picture":
        if self.role in ("image", "target"):
            return self
        return replace(self, fills=self.fills | {value}, filled_pixels=self.filled_pixels + pixels)


def opens_in_pillow(header: Header) -> bool:
    if header.format in ("NPY", "YUV") or header.mode in ("bands", "one-hot"):
        return False
    return header.dtype in (_PILLOW_DTYPES if header.channels == 1 else ("uint8", "uint16"))
