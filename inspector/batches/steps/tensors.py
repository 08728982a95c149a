"""This module describes torchvision's steps that change the image's type or range."""

from dataclasses import replace
from typing import Any

import numpy as np

from inspector.batches.picture import Picture, Raises, largest_value
from inspector.batches.steps.kinds import DTYPE, FLAG, Parameter, is_number, one_of
from inspector.batches.steps.spec import Arguments, Call, StepType, no_calls


def to_tensor(picture: Picture, arguments: Arguments) -> Picture:
    if picture.form == "tensor":
        return _in_v2_only(picture, "TypeError: pic should be PIL Image or ndarray. Got <class 'torch.Tensor'>")
    if picture.dtype == "uint8":
        return replace(picture.rescaled(1 / 255), form="tensor", dtype="float32", scaled=True)
    return replace(
        picture,
        form="tensor",
        dtype="int16" if (picture.dtype, picture.form) == ("uint16", "pillow") else picture.dtype,
    )


def to_tensor_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    dtype = to_tensor(picture, arguments).dtype
    return [("ToDtype", {"dtype": dtype, "scale": picture.dtype == "uint8"})] if dtype != picture.dtype else []


def _in_v2_only(picture: Picture, error: str) -> Picture:
    """Raises the error in v1. In v2, a step passes on an input that it is not meant for."""
    if picture.dialect == "v1":
        raise Raises(error)
    return picture


def _pil_to_tensor(picture: Picture, arguments: Arguments) -> Picture:
    if picture.form == "tensor":
        return _in_v2_only(picture, "TypeError: pic should be PIL Image. Got <class 'torch.Tensor'>")
    return to_image(picture, arguments)


def to_image(picture: Picture, arguments: Arguments) -> Picture:
    return replace(picture, form="tensor")


def _to_pillow(picture: Picture, arguments: Arguments) -> Picture:
    if picture.form == "pillow":
        return _in_v2_only(picture, "TypeError: pic should be Tensor or ndarray. Got <class 'PIL.Image.Image'>.")
    if picture.channels > 4:
        raise Raises(f"ValueError: pic should not have > 4 channels. Got {picture.channels} channels.")
    mode, modes = arguments["mode"], _MODES[picture.channels]
    if mode and mode not in modes:
        raise Raises(f"ValueError: Only modes {modes} are supported for {picture.channels}D inputs")
    own_mode = {"int16": "I;16", "int32": "I"}.get(
        picture.dtype, "F" if mode == "F" and "float" in picture.dtype else "L"
    )
    if mode and picture.channels == 1 and mode != own_mode:
        raise Raises(
            f"ValueError: Incorrect mode ({mode}) supplied for input type <class 'numpy.dtype'>. Should be {own_mode}"
        )
    if picture.dtype == "uint16":
        raise Raises("TypeError: Input type uint16 is not supported")
    if picture.dtype.startswith("float") and mode != "F":
        return replace(picture.rescaled(255), form="pillow", dtype="uint8")
    return replace(picture, form="pillow")


def _unusual_mode(arguments: Arguments) -> str | None:
    if arguments["mode"] in ("YCbCr", "HSV", "CMYK", "RGBX"):
        return f"The mode {arguments['mode']} is simulated as RGB or RGBA, though some color steps refuse it."
    return None


def _to_pillow_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    is_narrowed = picture.dtype != _to_pillow(picture, arguments).dtype
    return [("ToDtype", {"dtype": "uint8", "scale": True})] if is_narrowed else []


def _to_dtype(picture: Picture, arguments: Arguments) -> Picture:
    if picture.form == "pillow":
        return _in_v2_only(picture, "TypeError: Input img should be Tensor Image")
    scales = arguments.get("scale", True) and picture.dtype == "uint8" and arguments["dtype"] != "uint8"
    if arguments.get("scale", True):
        picture = picture.rescaled(largest_value(arguments["dtype"]) / largest_value(picture.dtype))
    return replace(picture, dtype=arguments["dtype"], scaled=picture.scaled or scales)


def _to_dtype_calls(picture: Picture, arguments: Arguments) -> list[Call]:
    return [] if picture.form == "pillow" else [("ToDtype", {"scale": True, **arguments})]


def _normalize(picture: Picture, arguments: Arguments) -> Picture:
    if picture.form == "pillow":
        is_v1 = picture.dialect == "v1"
        cause = (
            "img should be Tensor Image. Got <class 'PIL.Image.Image'>"
            if is_v1
            else "Normalize() does not support PIL images."
        )
        raise Raises(f"TypeError: {cause}")
    if picture.dialect == "v2" and (lone := [own for own in arguments.values() if is_number(own)]):
        raise Raises(f"TypeError: '{type(lone[0]).__name__}' object is not iterable")
    if not picture.dtype.startswith("float"):
        raise Raises(f"TypeError: Input tensor should be a float tensor. Got torch.{picture.dtype}.")
    for name in ("mean", "std"):
        count = len(arguments[name]) if isinstance(arguments[name], tuple) else 1
        if count in (1, picture.channels):
            continue
        if picture.channels > 1:
            raise Raises(
                f"RuntimeError: The size of tensor a ({picture.channels}) must match the size of tensor b ({count}) "
                "at non-singleton dimension 0"
            )
        if picture.dialect == "v1" or arguments["inplace"] or name == "std":
            raise Raises(
                f"RuntimeError: output with shape {list(picture.shape)} doesn't match the broadcast shape "
                f"{[count, *picture.size]}"
            )
        picture = replace(picture, channels=count)
    return normalized(picture, arguments["mean"], arguments["std"])


def normalized(picture: Picture, mean: Any, std: Any) -> Picture:
    if picture.unsure_dtype:  # An unknown step is assumed to give the range that these numbers are made for.
        picture = replace(picture, span=(0, 1 if np.max(mean) <= 1 else 255), unsure_dtype=False)
    deviation = float(np.abs(std).mean())
    return replace(picture.rescaled(1 / deviation, -float(np.mean(mean)) / deviation), normalized=True)


def as_sequence(numbers: Any) -> tuple[float, ...]:
    return numbers if isinstance(numbers, tuple) else (numbers,)


def check_normalize(arguments: Arguments) -> str | None:
    return "std must not be 0" if 0 in as_sequence(arguments["std"]) else None


IMAGENET = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
_MODES = {1: ["L", "I", "I;16", "F"], 2: ["LA"], 3: ["RGB", "YCbCr", "HSV"], 4: ["RGBA", "CMYK", "RGBX"]}
_V2: dict[str, Any] = {"converts": True, "dialects": ("v2",)}

STEP_TYPES = (
    StepType("ToTensor", "Makes a float tensor from 0 to 1.", to_tensor, converts=True, calls=to_tensor_calls),
    StepType("PILToTensor", "Makes a tensor, without scaling.", _pil_to_tensor, converts=True, calls=no_calls),
    StepType("ToImage", "Makes a tensor, without scaling.", to_image, calls=no_calls, **_V2),
    StepType("ToPureTensor", "Drops the tensor's v2 subclass.", lambda picture, _: picture, calls=no_calls, **_V2),
    StepType(
        "ToDtype",
        "Changes a tensor's type.",
        _to_dtype,
        "torch.float32, scale=True",
        kinds={"scale": FLAG},
        prominent=("scale",),
        calls=_to_dtype_calls,
        **_V2,
    ),
    StepType(
        "ConvertImageDtype",
        "Changes a tensor's type, and scales it.",
        _to_dtype,
        "torch.float32",
        extras=(Parameter("dtype", DTYPE, "float32"),),
        prominent=("dtype",),
        converts=True,
        calls=_to_dtype_calls,
    ),
    StepType(
        "ToPILImage",
        "Makes a Pillow image.",
        _to_pillow,
        kinds={"mode": one_of(None, *(mode for modes in _MODES.values() for mode in modes))},
        converts=True,
        roughly=_unusual_mode,
        calls=_to_pillow_calls,
    ),
    StepType(
        "Normalize",
        "Subtracts the mean and divides by the deviation.",
        _normalize,
        str(IMAGENET)[1:-1],
        calls=lambda _, arguments: [("Normalize", {name: as_sequence(arguments[name]) for name in ("mean", "std")})],
        normalizes=True,
        needs_tensor=True,
        check=check_normalize,
    ),
)
