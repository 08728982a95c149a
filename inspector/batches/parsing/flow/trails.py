"""This module tells what a call or an index does to a picture on its way through a Dataset."""

import ast
from dataclasses import replace
from typing import Any

from inspector.batches.parsing.flow.script import called_name
from inspector.batches.parsing.flow.values import Arguments, Open, Stage, Trail, code_of

IMAGE_KEYS = ("image", "img", "[0]")
MASK_KEYS = ("mask", "masks", "target", "label", "[1]")

FORMS = {
    **dict.fromkeys(("array", "asarray", "ascontiguousarray", "numpy", "uint8", "float32", "astype"), "array"),
    **dict.fromkeys(("from_numpy", "tensor", "as_tensor", "Tensor", "FloatTensor", "LongTensor", "Image"), "tensor"),
    "fromarray": "pillow",
    "Mask": "mask",
}
"""These calls change how the pixels are held, and keep their number."""
_HARMLESS = {
    *("copy", "clone", "deepcopy", "contiguous", "detach", "to", "cpu", "type", "float", "long", "int", "half", "byte"),
    *("transpose", "permute", "moveaxis", "rollaxis", "squeeze", "unsqueeze", "expand_dims", "exif_transpose"),
    *("flip", "fliplr", "flipud", "hflip", "vflip", "mirror", "clip", "clamp", "div", "div_", "sub", "sub_"),
    *("gaussian_blur", "GaussianBlur", "filter", "enhance"),
}
_MEASURES = {"size", "dim", "max", "min", "mean", "std", "sum", "any", "all", "unique", "len", "get_params", "item"}
_OPENCV_FLAGS = {
    **dict.fromkeys(("IMREAD_COLOR", "IMREAD_COLOR_BGR", "IMREAD_COLOR_RGB", 1), "rgb"),
    **dict.fromkeys(("IMREAD_GRAYSCALE", 0), "gray"),
    **dict.fromkeys(("IMREAD_UNCHANGED", -1), "stored"),
}
_TORCHVISION_MODES = {"RGB": "rgb", "GRAY": "gray", "UNCHANGED": "stored"}
_PILLOW_MODES = {"RGB": "rgb", "L": "gray"}


def trail_from_file(callee: Open, arguments: Arguments, node: ast.Call) -> Trail | None:
    """Starts a trail if the call reads a picture."""
    name, path = called_name(node), callee.path
    given = [_word(one) for one in (*arguments.positional[1:], *arguments.keywords.values())]
    if path.endswith("Image.open"):
        return Trail(node, "stored", "pillow")
    if path in ("cv2.imread", "cv2.imdecode"):
        return Trail(node, _OPENCV_FLAGS.get(given[0]) if given else "rgb", "array")
    if name in ("read_image", "decode_image") and path.startswith(("torchvision", name)):
        return Trail(node, _TORCHVISION_MODES.get(given[0]) if given else "stored", "tensor")
    if name == "imread" or path in ("numpy.load", "np.load"):
        return Trail(node, None, "array")
    return None


def trail_after(trail: Trail, result: Open, arguments: Arguments) -> Trail | None:
    """Follows a picture through a call that is no step. What is not known to be harmless becomes a stage."""
    assert isinstance(result.node, ast.Call)
    name = called_name(result.node)
    if name in _MEASURES:
        return None
    if name in FORMS:
        return replace(trail, form=FORMS[name], last_change=result)
    if name in _HARMLESS or name.startswith("adjust_"):
        return replace(trail, last_change=result)
    if name in ("convert", "cvtColor"):
        given = [_word(one) for one in (*arguments.positional, *arguments.keywords.values())]
        target = str(given[-1]) if given else ""
        if target in ("COLOR_BGR2RGB", "COLOR_RGB2BGR"):
            return replace(trail, form="array")
        if (mode := _mode_after(target)) and not trail.steps:
            return replace(trail, mode=mode)
    return through_unknown(trail, result)


def through_unknown(trail: Trail, result: Open) -> Trail:
    is_resize = isinstance(result.node, ast.Call) and called_name(result.node) == "resize"
    return trail.through(Stage(result, result.node, result.premises), trail.form if is_resize else None)


def trail_of_part(trail: Trail, part: Open) -> Trail:
    """Follows a picture through an index. Only one that keeps all rows, columns and channels is harmless."""
    assert isinstance(part.node, ast.Subscript)
    index = part.node.slice
    axes = [code_of(axis) for axis in (index.elts if isinstance(index, ast.Tuple) else [index])]
    if all(axis in (":", "::-1", "...", "None", "np.newaxis") for axis in axes):
        return replace(trail, last_change=part)
    return trail.through(Stage(part, part.node, ()), trail.form)


def pictures_in(values: list[Any]) -> list[Open]:
    """Returns the values that have a trail, also from within a list or a dict."""
    parts: list[Any] = []
    for value in values:
        if isinstance(value, dict):
            parts += value.values()
        else:
            parts += value if isinstance(value, list | tuple) else [value]
    return [part for part in parts if isinstance(part, Open) and part.trail]


def _mode_after(target: str) -> str | None:
    if target.endswith("2GRAY"):
        return "gray"
    if target.startswith(("COLOR_GRAY2", "COLOR_RGBA2", "COLOR_BGRA2")) and target.endswith(("RGB", "BGR")):
        return "rgb"
    return _PILLOW_MODES.get(target)


def _word(value: Any) -> Any:
    """Returns a literal as it is, and the last name of a constant such as `cv2.IMREAD_COLOR`."""
    if isinstance(value, Open):
        return value.path.rpartition(".")[2]
    return value if isinstance(value, int | str) else None
