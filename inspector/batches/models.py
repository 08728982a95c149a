"""This module reads facts about torchvision's models, which `run/surveys/models.py` has measured."""

import json
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

from inspector.basics.advice import Advice, joined
from inspector.basics.errors import InspectorError
from inspector.batches.picture import Shape
from inspector.storage import resource

# The weight, its gradient and AdamW's two moments take four bytes each.
_BYTES_PER_PARAMETER = 16
_SCALARS = {"uint8": "Byte", "int16": "Short", "int32": "Int", "float16": "Half", "float64": "Double"}


@dataclass(frozen=True)
class Model:
    name: str
    segments: bool
    parameters: int
    first_weight: list[int]
    norms: list[list[int]]
    """This lists [channels, stride] for the first BatchNorm at each stride. Stride 0 means after global pooling."""
    bytes_per_pixel: float
    """The activations kept for the backward pass take this many bytes per input pixel."""
    least_side: int
    fixed_side: int | None

    def input_error(self, batch: Shape, dtype: str) -> tuple[str, str] | None:
        """Returns the finding's code and torch's error if a training step would fail on this batch."""
        count, channels, height, width = batch
        if self.fixed_side and (height, width) != (self.fixed_side,) * 2:
            name, side = ("height", height) if height != self.fixed_side else ("width", width)
            return "model-input", f"AssertionError: Wrong image {name}! Expected {self.fixed_side} but got {side}!"
        if channels != 3:
            return "model-input", (
                f"RuntimeError: Given groups=1, weight of size {self.first_weight}, expected input{list(batch)} to "
                f"have 3 channels, but got {channels} channels instead"
            )
        if dtype != "float32":
            return "model-input", f"RuntimeError: expected scalar type {_SCALARS.get(dtype, dtype)} but found Float"
        if min(height, width) < self.least_side:
            return (
                "model-input",
                f"RuntimeError: Output size is too small. The model needs sides of {self.least_side} or more",
            )
        for norm_channels, stride in self.norms if count == 1 else ():
            if not stride or max(height, width) <= stride:
                size = f"torch.Size([1, {norm_channels}, 1, 1])"
                return (
                    "batch-of-one",
                    f"ValueError: Expected more than 1 value per channel when training, got input size {size}",
                )
        return None

    def training_bytes(self, count: int, pixels: int, classes: int) -> int:
        """Estimates the tensors' bytes in float32 with AdamW. A segmentation loss keeps about 3 copies of logits."""
        per_pixel = self.bytes_per_pixel + (12 * classes if self.segments else 0)
        return round(self.parameters * _BYTES_PER_PARAMETER + count * pixels * per_pixel)


@cache
def models() -> dict[str, Model]:
    return {name: Model(name, **facts) for name, facts in json.loads(resource("models.json").read_bytes()).items()}


def model_named(name: str) -> Model:
    if name not in models():
        close = get_close_matches(name, models(), 3) or ["resnet50", "deeplabv3_resnet50"]
        message = f"{name!r} is not one of torchvision's models. Try {' or '.join(close)}"
        raise InspectorError(joined(message, Advice(", or use --stride N"), "."))
    return models()[name]


def stride_error(batch: Shape, stride: int) -> tuple[str, str] | None:
    """Returns the code and error of a U-Net whose upsampled feature map does not match its skip connection."""
    for side in batch[2:]:
        if side % stride:
            return "stride-mismatch", (
                "RuntimeError: Sizes of tensors must match except in dimension 1. "
                f"Expected size {side + -side % stride} but got size {side} for tensor number 1 in the list."
            )
    return None
