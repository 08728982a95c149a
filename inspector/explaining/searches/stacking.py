"""These searches find the files behind two shapes that cannot be stacked, by trying how a loader may have read them."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

from inspector.basics.wording import counted, listed
from inspector.batches.picture import Shape
from inspector.batches.pipeline import Pipeline
from inspector.batches.setup import Setup
from inspector.dataset.decoding import Header
from inspector.explaining.recognizing import Recognition
from inspector.explaining.searches.lengths import uneven_tables, with_lengths
from inspector.explaining.searches.resizes import Resizing, Size, resizings
from inspector.explaining.searches.suspects import Headers, Suspects, image_headers, usual_of
from inspector.explaining.wordings import Clues

_AS_STORED = Resizing(Pipeline())
_Axes = Callable[[int, Size], Shape]


def _first(channels: int, size: Size) -> Shape:
    return (channels, *size)


def _last(channels: int, size: Size) -> Shape:
    return (*size, channels)


def _as_array(channels: int, size: Size) -> Shape:
    return size if channels == 1 else (*size, channels)


@dataclass(frozen=True)
class _View:
    """A view is one way in which a loader may turn a file into an array."""

    axes: _Axes | None
    """This orders the axes. None keeps the file's own order."""
    resizing: Resizing = _AS_STORED
    size: Size | None = None
    """A step gives every sample this size, so `resizing` is not used."""
    channels: int | None = None
    """The loader converts every file to this many channels."""

    def shapes(self, headers: Headers) -> dict[str, Shape]:
        shapes = {header: self._shape(header) for header in set(headers.values())}
        return {path: shapes[header] for path, header in headers.items() if shapes[header]}

    def _shape(self, header: Header) -> Shape:
        axes = self.axes or (_first if header.channels_first else _as_array)
        size = self.size or self.resizing(header.size)
        return axes(self.channels or header.channels, size) if size else ()


def odd_lengths(setup: Setup, recognition: Recognition) -> Suspects:
    clues = recognition.clues
    found = with_lengths(setup, clues) or (clues.pair and _with_shapes(setup, *clues.pair))
    return found or uneven_tables(setup, recognition)


def odd_shapes(setup: Setup, recognition: Recognition) -> Suspects:
    clues = recognition.clues
    if not clues.pair and "batch_axis" not in clues.numbers:
        found = _any_odd(setup) or with_lengths(setup, clues)
        return found or Suspects("All files give one shape, so the difference arises in your code.")
    found = _with_shapes(setup, *map(_without_batch_axis, clues.pair)) if clues.pair else _with_sides(setup, clues)
    if found := found or with_lengths(setup, clues):
        return found
    note = "No files give those shapes, as stored or after a plain resize. Give your transforms to narrow it down."
    others = _any_odd(setup)
    return Suspects(f"{note} {others.note if others else 'All files give one shape.'}")


def _without_batch_axis(shape: Shape) -> Shape:
    return shape[1:] if len(shape) == 4 and shape[0] == 1 else shape


def _images_and_targets(setup: Setup, targets_first: bool = False) -> list[Headers]:
    images, targets = image_headers(setup.scan), setup.scan.annotation_headers()
    return [headers for headers in ((targets, images) if targets_first else (images, targets)) if headers]


def _with_shapes(setup: Setup, first: Shape, second: Shape) -> Suspects | None:
    if not {len(first), len(second)} <= {2, 3}:
        return None
    # The images are stacked before the targets, so one channel only points to the masks if the images have more.
    has_gray = any(header.channels == 1 for header in image_headers(setup.scan).values())
    is_target = len(first) == 2 or (first[0] == second[0] == 1 and not has_gray)
    for view, headers in product(_views(setup, first, second), _images_and_targets(setup, is_target)):
        shapes = view.shapes(headers)
        if {first, second} <= set(shapes.values()):
            return _odd_ones(setup, view, shapes, {first, second})
    return None


def _views(setup: Setup, first: Shape, second: Shape) -> Iterator[_View]:
    flat = 2 in (len(first), len(second))
    orders = [_as_array] if flat else [_last, _first] if max(first[2], second[2]) <= 4 else [_first, _last]
    for axes in orders:
        (channels, size), (other_channels, other_size) = (_split(shape, axes) for shape in (first, second))
        if size == other_size:
            yield _View(axes, size=size)
            continue
        converted = channels if channels == other_channels and channels in (1, 3) else None
        for resizing in resizings(setup.pipeline, [size, other_size]):
            yield _View(axes, resizing, channels=converted)
    yield _View(None)


def _split(shape: Shape, axes: _Axes) -> tuple[int, Size]:
    if len(shape) == 2:
        return 1, (shape[0], shape[1])
    return (shape[0], (shape[1], shape[2])) if axes is _first else (shape[2], (shape[0], shape[1]))


def _with_sides(setup: Setup, clues: Clues) -> Suspects | None:
    """Finds the files behind an old wording, which gives only the two lengths of one axis."""
    axis, sides = clues.numbers["batch_axis"] - 1, {clues.numbers["one"], clues.numbers["other"]}
    wanted: set[Shape] = {(side,) for side in sides}
    for resizing, axes, headers in product(
        resizings(setup.pipeline, sides=list(sides)), (_first, _as_array), _images_and_targets(setup)
    ):
        view = _View(axes, resizing)
        shapes = {path: shape[axis : axis + 1] for path, shape in view.shapes(headers).items()}
        if wanted <= set(shapes.values()):
            return _odd_ones(setup, view, shapes, wanted, lambda shape: f"length {shape[0]}")
    return None


def _any_odd(setup: Setup) -> Suspects | None:
    channels = {"rgb": 3, "gray": 1}.get(setup.training.image_mode)
    for headers in _images_and_targets(setup):
        are_images = setup.scan.dataset.samples[0].image in headers
        view = _View(_first, Resizing(setup.pipeline), channels=channels if are_images else None)
        if len(set((shapes := view.shapes(headers)).values())) > 1:
            return _odd_ones(setup, view, shapes, set(shapes.values()))
    return None


def _odd_ones(
    setup: Setup,
    view: _View,
    shapes: dict[str, Shape],
    named: set[Shape],
    spelled: Callable[[Shape], str] = lambda shape: str(list(shape)),
) -> Suspects:
    """Blames the files with the shapes that the message names, except the dataset's most common shape."""
    counts = Counter(shapes.values())
    ranking, usual = counts.most_common(), usual_of(counts)
    files = [path for path, shape in shapes.items() if shape in named - {usual}]
    files.sort(key=lambda path: counts[shapes[path]])
    tally = listed((f"{spelled(shape)} in {counted(n, 'file')}" for shape, n in ranking if shape in named), 4)
    note = f"The dataset has {tally}{view.resizing.phrase}."
    if others := sum(count for shape, count in ranking if shape not in named):
        note += f" Other shapes are in {counted(others, 'more file')}."
    if view.axes in (_last, _as_array) and any(len(shape) == 3 for shape in named):
        note += " The channels come last."
    odd = tuple(path for path, shape in shapes.items() if shape != usual)
    trained = view.resizing.put_into(setup)
    if view.channels == 3 or (view.channels is None and setup.loader.image_mode is None):
        trained = trained.with_loader(image_mode="rgb" if view.channels else "stored")
    return Suspects(note, tuple(files), excludable=odd, setup=trained, cause="shape-mismatch", fix=_fix(view, named))


def _fix(view: _View, named: set[Shape]) -> str | None:
    if view.size:
        channels = {_split(shape, view.axes or _first)[0] for shape in named}
        if channels <= {1, 2, 3, 4}:
            return 'Load every file in one mode, as convert("RGB") does for images, or leave these out.'
        return "Write these files again with the usual length, pad that axis in the Dataset, or leave them out."
    if view.resizing.pipeline.sizing_places:
        return (
            f"The shape{view.resizing.phrase} still depends on each image's proportions. Fix both sides, with "
            "Resize((height, width)) or a crop, or pad each batch."
        )
    return None
