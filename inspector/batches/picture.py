"""What prediction knows of an image or a mask on its way through a pipeline."""

from dataclasses import dataclass, replace

from inspector.dataset.decoding import Header

Shape = tuple[int, ...]

_PILLOW_DTYPES = ("uint8", "uint16", "int16", "int32", "float32")


class Raises(Exception):
    """Torch would raise here. The message is torch's own, with the exception's type in front."""


@dataclass(frozen=True, slots=True)
class Picture:
    channels: int
    height: int
    width: int
    dtype: str
    form: str
    """`pillow` for a Pillow image, `tensor`, or `array` for what Pillow cannot open, which is treated as a tensor."""
    is_mask: bool = False
    fills: frozenset[float] = frozenset()
    """The values that padding has added."""

    @classmethod
    def loaded(cls, header: Header, is_mask: bool = False, as_rgb: bool = False) -> "Picture":
        """What `Image.open` gives, or else `np.load` or tifffile."""
        if as_rgb:
            return cls(3, *header.size, "uint8", "pillow")
        channels, dtype = header.channels, header.dtype
        if not opens_in_pillow(header):
            return cls(channels, *header.size, dtype, "array", is_mask)
        if channels > 1 and dtype == "uint16":
            channels, dtype = max(channels, 4 if header.mode == "gray+alpha" else 3), "uint8"
        return cls(channels, *header.size, "int32" if dtype == "int16" else dtype, "pillow", is_mask)

    @property
    def size(self) -> tuple[int, int]:
        return (self.height, self.width)

    @property
    def shape(self) -> Shape:
        return (self.channels, self.height, self.width)

    def resized(self, height: int, width: int) -> "Picture":
        return replace(self, height=height, width=width)

    def filled(self, value: float) -> "Picture":
        return replace(self, fills=self.fills | {value}) if self.is_mask else self


def opens_in_pillow(header: Header) -> bool:
    if header.format == "NPY" or header.mode in ("bands", "one-hot"):
        return False
    return header.dtype in (_PILLOW_DTYPES if header.channels == 1 else ("uint8", "uint16"))
