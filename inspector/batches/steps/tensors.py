"""Steps that change the image's type or range."""

from dataclasses import replace

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.spec import FLAG, NUMBERS, Arguments, Parameter, StepType


def to_tensor(picture: Picture, arguments: Arguments) -> Picture:
    if picture.form == "tensor":
        raise Raises("TypeError: pic should be PIL Image or ndarray. Got <class 'torch.Tensor'>")
    dtype = "int16" if (picture.dtype, picture.form) == ("uint16", "pillow") else picture.dtype
    return replace(picture, form="tensor", dtype="float32" if dtype == "uint8" else dtype)


def _normalize(picture: Picture, arguments: Arguments) -> Picture:
    if picture.form == "pillow":
        raise Raises("TypeError: img should be Tensor Image. Got <class 'PIL.Image.Image'>")
    if not picture.dtype.startswith("float"):
        raise Raises(f"TypeError: Input tensor should be a float tensor. Got torch.{picture.dtype}.")
    for numbers in (arguments["mean"], arguments["std"]):
        count = len(numbers) if isinstance(numbers, tuple) else 1
        if count not in (1, picture.channels) and picture.channels == 1:
            raise Raises(
                f"RuntimeError: output with shape {list(picture.shape)} doesn't match the broadcast shape "
                f"{[count, *picture.size]}"
            )
        if count not in (1, picture.channels):
            raise Raises(
                f"RuntimeError: The size of tensor a ({picture.channels}) must match the size of tensor b ({count}) "
                "at non-singleton dimension 0"
            )
    return picture


def _check_normalize(arguments: Arguments) -> str | None:
    std = arguments["std"]
    return "std must not be 0" if 0 in (std if isinstance(std, tuple) else (std,)) else None


STEP_TYPES = (
    StepType("ToTensor", "Makes a float tensor from 0 to 1.", (), to_tensor),
    StepType(
        "Normalize",
        "Subtracts the mean and divides by the deviation.",
        (Parameter("mean", NUMBERS), Parameter("std", NUMBERS), Parameter("inplace", FLAG, False)),
        _normalize,
        "(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)",
        check=_check_normalize,
    ),
)
