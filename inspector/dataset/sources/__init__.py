"""A sample source reads the image or the annotation of one sample.

Sources are immutable, can be pickled, and hold no open file. Reading raises `UnreadableFile` for any fault in the data.
"""

from inspector.dataset.sources.base import BoxSource, ImageSource, MaskSource, SampleSource
from inspector.dataset.sources.corrected import CorrectedMask
from inspector.dataset.sources.drawn import DrawnMask
from inspector.dataset.sources.files import BoxFile, EncodedImage, RasterMask, YuvFrame
from inspector.dataset.sources.parts import MatMask
from inspector.dataset.sources.slices import SliceMask, VolumeSlice

__all__ = [
    "BoxFile",
    "BoxSource",
    "CorrectedMask",
    "DrawnMask",
    "EncodedImage",
    "ImageSource",
    "MaskSource",
    "MatMask",
    "RasterMask",
    "SampleSource",
    "SliceMask",
    "VolumeSlice",
    "YuvFrame",
]
