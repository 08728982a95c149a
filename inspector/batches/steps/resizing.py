"""This module describes torchvision's resizes, and rounds sizes as they do."""

from collections.abc import Callable
from typing import Any

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.kinds import COUNT, COUNTS, NUMBER, POSITIVE, SIZE, optional, range_of, sequence_of, within
from inspector.batches.steps.spec import Arguments, Call, StepType, always, pair

Size = tuple[int, int]
Sizer = Callable[[Picture, Arguments], Size]


def _fixes_short_side(size: Any) -> bool:
    return not isinstance(size, tuple) or len(size) == 1


def sampling_for(picture: Picture, arguments: Arguments) -> str:
    """Returns the interpolation that this picture gets."""
    return arguments.get("mask_interpolation", "nearest") if picture.role == "mask" else arguments["interpolation"]


def _resampled(picture: Picture, size: Size, arguments: Arguments) -> Picture:
    mode = sampling_for(picture, arguments)
    if picture.form == "tensor" and mode in ("box", "hamming"):
        raise Raises(
            "NotImplementedError: Input Error: Only 3D, 4D and 5D input Tensors supported (got 4D) for the modes: "
            f"nearest | linear | bilinear | bicubic | trilinear | lanczos | area | nearest-exact (got {mode})"
        )
    if picture.form == "tensor" and mode == "lanczos" and (picture.dialect == "v1" or not arguments["antialias"]):
        name = "Lanczos mode" if picture.dialect == "v1" else "InterpolationMode.LANCZOS"
        raise Raises(f"ValueError: {name} requires antialias=True")
    return picture.resized(*size).resampled(mode)


def resizer(name: str, summary: str, sizer: Sizer, example: str, **more: Any) -> StepType:
    """Describes a resize step. Such steps differ only in `sizer`, which computes the new size."""

    def predict(picture: Picture, arguments: Arguments) -> Picture:
        size = sizer(picture, arguments)
        if min(size) < 1:
            raise Raises(_empty_size_error(picture, size))
        return picture if size == picture.size else _resampled(picture, size, arguments)

    def calls(picture: Picture, arguments: Arguments) -> list[Call]:
        mode = arguments.get("mask_interpolation") if picture.role == "mask" else None
        options = {"interpolation": mode or arguments["interpolation"], "antialias": arguments.get("antialias", False)}
        return [("Resize", {"size": sizer(picture, arguments), **options})]

    return StepType(name, summary, predict, example, geometry="resize", calls=calls, **more)


def _empty_size_error(picture: Picture, size: Size) -> str:
    if picture.dialect == "albumentations":
        return "error: OpenCV: (-215:Assertion failed) inv_scale_x > 0 in function 'resize'"
    if picture.form == "pillow":
        return "ValueError: height and width must be > 0"
    return (
        "RuntimeError: Input and output sizes should be greater than 0, but got input "
        f"(H: {picture.height}, W: {picture.width}) output (H: {size[0]}, W: {size[1]})"
    )


def _resize(picture: Picture, arguments: Arguments) -> Size:
    size, longest = arguments["size"], arguments["max_size"]
    if not _fixes_short_side(size):
        return size
    short, long = sorted(picture.size)
    if size is None:
        new_short, new_long = int(longest * short / long), longest
    else:
        new_short, new_long = pair(size)[0], int(pair(size)[0] * long / short)
        if longest is not None and new_long > longest:
            new_short, new_long = int(longest * new_short / new_long), longest
    return (new_long, new_short) if picture.width <= picture.height else (new_short, new_long)


def _check_resize(arguments: Arguments) -> str | None:
    size, longest = arguments["size"], arguments["max_size"]
    if size is None or longest is None:
        return None if size or longest else "size or max_size is needed"
    if not _fixes_short_side(size):
        return "max_size only goes with a single size"
    return "max_size must be larger than size" if longest <= pair(size)[0] else None


def _random_resize(picture: Picture, arguments: Arguments) -> Size:
    side = round(picture.between(arguments["min_size"], arguments["max_size"] - 1))
    return _resize(picture, {"size": side, "max_size": None})


def picked(picture: Picture, sizes: int | tuple[int, ...]) -> int:
    return sizes if isinstance(sizes, int) else picture.picked(sorted(sizes))


def _random_shortest(picture: Picture, arguments: Arguments) -> Size:
    scale = picked(picture, arguments["min_size"]) / min(picture.size)
    if arguments["max_size"] is not None:
        scale = min(scale, arguments["max_size"] / max(picture.size))
    return (int(picture.height * scale), int(picture.width * scale))


def _scale_jitter(picture: Picture, arguments: Arguments) -> Size:
    target = pair(arguments["target_size"])
    # Torchvision compares the first number with the width here.
    scale = min(target[1] / picture.height, target[0] / picture.width) * picture.between(*arguments["scale_range"])
    return (int(picture.height * scale), int(picture.width * scale))


def resized_crop(picture: Picture, arguments: Arguments) -> Picture:
    return _resampled(picture, pair(arguments["size"]), arguments)


_V2_RANDOM: dict[str, Any] = {"random": True, "dialects": ("v2",)}

STEP_TYPES = (
    resizer(
        "Resize",
        "One number sets the short side only; two set height and width.",
        _resize,
        "224",
        kinds={"size": optional(SIZE), "max_size": optional(COUNT)},
        fixes_one_side=lambda arguments: _fixes_short_side(arguments["size"]),
        check=_check_resize,
    ),
    StepType(
        "RandomResizedCrop",
        "Cuts a random part, and brings it to one size.",
        resized_crop,
        "224",
        kinds={"scale": range_of(within(0)), "ratio": range_of(POSITIVE)},
        geometry="crop",
        random=True,
    ),
    resizer(
        "RandomResize",
        "Draws the short side from a range.",
        _random_resize,
        "200, 300",
        kinds={"min_size": COUNT, "max_size": COUNT},
        random_size=always,
        check=lambda a: None if a["min_size"] < a["max_size"] else "max_size must be larger than min_size",
        **_V2_RANDOM,
    ),
    resizer(
        "RandomShortestSize",
        "Draws the short side from a list.",
        _random_shortest,
        "(200, 240, 280)",
        kinds={"min_size": COUNTS, "max_size": optional(COUNT)},
        random_size=lambda arguments: isinstance(arguments["min_size"], tuple),
        **_V2_RANDOM,
    ),
    resizer(
        "ScaleJitter",
        "Fits into a size, times a random factor.",
        _scale_jitter,
        "(224, 224)",
        kinds={"target_size": sequence_of(COUNT, 2), "scale_range": sequence_of(NUMBER, 2)},
        prominent=("scale_range",),
        random_size=always,
        **_V2_RANDOM,
    ),
)
