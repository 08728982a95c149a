"""This module names the step that does the same as one of torchvision's functions, such as `TF.center_crop`."""

from typing import Any

from inspector.batches.parsing.flow.values import Arguments, Open, is_settled, roots_of
from inspector.batches.parsing.library import last_name

_STEPS = {
    "center_crop": "CenterCrop",
    "resize": "Resize",
    "pad": "Pad",
    "to_tensor": "ToTensor",
    "pil_to_tensor": "PILToTensor",
    "to_pil_image": "ToPILImage",
    "to_image": "ToImage",
    "normalize": "Normalize",
    "to_grayscale": "Grayscale",
    "rgb_to_grayscale": "Grayscale",
    "convert_image_dtype": "ConvertImageDtype",
}
_BOX = ("top", "left", "height", "width")


def dialect_of_function(callee: Open) -> str | None:
    """Returns whose function this is, if it is one of torchvision's. A fragment may lack the import of `TF`."""
    if callee.path.startswith("torchvision.transforms.v2.functional."):
        return "v2"
    return "v1" if callee.path.startswith(("torchvision.transforms.functional.", "TF.")) else None


def step_for(callee: Open, arguments: Arguments) -> tuple[str, Arguments] | None:
    """Returns the step with its arguments. There is none where they are measured on the picture."""
    name, positional = last_name(callee.path), arguments.positional[1:]
    keywords = {"size" if key == "output_size" else key: value for key, value in arguments.keywords.items()}
    if not arguments.positional:
        return None
    if name in ("crop", "resized_crop"):
        box = positional[:4] + [keywords.pop(key) for key in _BOX if key in keywords]
        drawing = _drawing_of(box)
        if name == "resized_crop":
            step = "RandomResizedCrop" if drawing else "Resize"
            keywords = dict(zip(("size", "interpolation"), positional[4:], strict=False)) | keywords
            positional = []
        elif drawing and (sizes := [*drawing.positional[1:], *drawing.keywords.values()]):
            step, positional = "RandomCrop", sizes[-1:]
        else:  # Like this one, a crop at any place pads an image that is too small.
            step, positional = "CenterCrop", [tuple(box[2:])]
    elif name in _STEPS:
        step = _STEPS[name]
    else:
        return None
    if not all(map(_is_configured, (*positional, *keywords.values()))) or positional == [()]:
        return None
    return step, Arguments(positional, keywords)


def _drawing_of(box: list[Any]) -> Arguments | None:
    """Returns the arguments of the call of `get_params` that drew the box."""
    for value in box:
        source = getattr(value, "values", value)  # It may be given as `*params`.
        if isinstance(source, Open) and source.callee and last_name(source.callee.name) == "get_params":
            return source.arguments
    return None


def _is_configured(value: Any) -> bool:
    if is_settled(value):
        return True
    roots = roots_of(value)
    return bool(roots) and not any(root.is_measured or root.callee or root.origin == "unbound" for root in roots)
