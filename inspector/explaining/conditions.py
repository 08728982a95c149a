"""These conditions tell apart the causes that share a wording, by its shapes or by the frames that led to it."""

import re
from collections.abc import Callable

from inspector.explaining.wordings import MOST_CHANNELS, Clues

_MOST_COLUMNS = 7
"""A last axis up to this length is taken for the columns of a table. With a dataset, the files decide."""
_LOSS = r"cross_entropy|nll_loss|_loss\(|criterion\(|loss_fn\(|loss\.backward"
_LAYER = r"conv[123]d|_conv_forward|F\.linear|addmm|batch_norm"
_READING = r"imread|imdecode|collate|__getitem__"
_LISTING = r"find_classes|make_dataset|ImageFolder|__getitem__|Image\.open|read_file|read_image|imread"
_DATA_FILE = r"\.(png|jpe?g|bmp|tiff?|webp|gif|p[pg]m|nii|nii\.gz)(?![a-z0-9_/])"


def _tables(clues: Clues) -> bool:
    first, second = clues.pair or ((), ())
    is_table = len(first) == 1 or (len(first) == 2 and first[1] <= _MOST_COLUMNS)
    return not clues.pair or (is_table and len(first) == len(second) and first[1:] == second[1:])


def _logits_end_in_classes(clues: Clues) -> bool:
    target = clues.shapes.get("target", ())
    if wanted := clues.shapes.get("wanted"):  # This is the logits' shape without its second axis.
        return len(wanted) == len(target) == 3 and wanted[1] == target[2] != wanted[2]
    logits = clues.shapes.get("input", ())
    if len(logits) != 4 or logits[2:] == target[1:]:
        return False
    return logits[:3] == target or logits[1] == logits[2] > logits[3]


def _input_ends_in_channels(clues: Clues) -> bool:
    wanted, channels = clues.numbers["wanted"], clues.numbers["channels"]
    return clues.shapes["input"][-1:] == (wanted,) and channels > MOST_CHANNELS


def _only_axes_of_one(clues: Clues) -> bool:
    target, output = clues.shapes["target"], clues.shapes.get("input")
    if output is None:
        return len(target) == 4 and 1 in (target[1], target[3])
    return len(target) != len(output) and [n for n in target if n != 1] == [n for n in output if n != 1]


def _other_batch_size(clues: Clues) -> bool:
    target, output = clues.shapes.get("target"), clues.shapes.get("input")
    return not (target and output) or (target[0] != output[0] and target[1:] in (output[1:], output[2:]))


def _other_height_or_width(clues: Clues) -> bool:
    target, output = clues.shapes.get("target"), clues.shapes.get("input") or clues.shapes.get("wanted")
    if not (target and output):
        return True
    has_channels_last = len(target) == 4 and target[1:3] == output[-2:]
    return min(len(target), len(output)) >= 3 and target[-2:] != output[-2:] and not has_channels_last


def _along_channels(clues: Clues) -> bool:
    dimension = clues.numbers.get("dimension")
    return dimension is None or (dimension == 0 and clues.numbers["wanted"] in (1, 3, 4))


def _first_layer(clues: Clues) -> bool:
    return clues.numbers["wanted"] <= MOST_CHANNELS


def _channels_into_a_plane(clues: Clues) -> bool:
    return len(clues.shapes["given"]) > len(clues.shapes["room"]) and (clues.channels or 0) > 1


def _two_picture_sizes(clues: Clues) -> bool:
    first, second = clues.pair or ((), ())
    if len(first) != len(second) or len(first) < 2 or 0 in first + second:
        return False
    return all(min(one, other) > MOST_CHANNELS for one, other in zip(first, second, strict=True) if one != other)


def _other_device(clues: Clues) -> bool:
    """Compares names such as `torch.cuda.HalfTensor`, `MPSFloatType` and `CPUBFloat16Type`."""
    names = re.findall(r"type\((.*?)\)", clues.line)
    return len({tuple(re.findall("cuda|mps|xpu|xla", name)) for name in names}) > 1


def _innermost(clues: Clues) -> str:
    """Returns whether a `loss` or a `layer` is nearest to the error in the traceback, or nothing."""
    found = list(re.finditer(f"(?P<loss>{_LOSS})|(?P<layer>{_LAYER})", clues.last_frames))
    if not found and re.search("forargument#2'(weight|mat1|mat2)'", clues.line):  # Old versions name the argument.
        return "layer"
    return found[-1].lastgroup or "" if found else ""


def _frames_show(pattern: str) -> Callable[[Clues], bool]:
    return lambda clues: bool(re.search(pattern, clues.last_frames))


def _in_drawing(clues: Clues) -> bool:
    """Looks only at the failing line, since a label may be used soon after a shape is drawn."""
    return bool(re.search(r"\[(rr, ?cc|y, ?x|x, ?y)\b", "".join(clues.frames[-1:])))


def _names_a_picture(clues: Clues) -> bool:
    return bool(re.search(_DATA_FILE, clues.line))


def _names_data(clues: Clues) -> bool:
    return _names_a_picture(clues) or bool(re.search(_LISTING, clues.last_frames))


CONDITIONS: dict[str, Callable[[Clues], bool]] = {
    "always": lambda clues: True,
    "tables": _tables,
    "logits end in classes": _logits_end_in_classes,
    "input ends in channels": _input_ends_in_channels,
    "only axes of one": _only_axes_of_one,
    "other batch size": _other_batch_size,
    "other height or width": _other_height_or_width,
    "along channels": _along_channels,
    "first layer": _first_layer,
    "channels into a plane": _channels_into_a_plane,
    "other channels": lambda clues: clues.channels is not None,
    "two picture sizes": _two_picture_sizes,
    "an axis of classes": lambda clues: clues.numbers["classes"] > 1 and not _in_drawing(clues),
    "other device": _other_device,
    "in a loss": lambda clues: _innermost(clues) == "loss",
    "in a layer": lambda clues: _innermost(clues) == "layer",
    "in reading": _frames_show(_READING),
    "in a confusion matrix": _frames_show("bincount"),
    "in drawing": _in_drawing,
    "unpacking a shape": lambda clues: "".join(clues.frames[-1:]).rstrip().endswith(".shape"),
    "in boxes": _frames_show(r"box|\[:, ?:4\]"),
    "flat": lambda clues: clues.numbers.get("axes") == 1 or clues.shapes.get("given") == (0,),
    "alpha in a batch": lambda clues: clues.numbers == {"channels": 4, "wanted": 3, "dimension": 1},
    "names a picture": _names_a_picture,
    "names data": _names_data,
}
