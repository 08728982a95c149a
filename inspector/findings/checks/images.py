"""These checks look at the images' sizes, channels, depths and orientation, and at blank and no-data pixels."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from inspector.basics.wording import counted, differing_axes, listed, percent, spelled_size
from inspector.dataset.corrections import CHANNELS, DEPTHS
from inspector.dataset.decoding import Header
from inspector.dataset.image import mask_tells, orientation_for, turned_size
from inspector.findings.model import Finding, Remedy, excluding, found
from inspector.labeling.context import Context
from inspector.scanning.blankness import Blankness
from inspector.scanning.facts import PixelFacts, blank_images


def non_finite_pixels(context: Context) -> Iterator[Finding]:
    if files := [s.image for s, image, _ in context.scan if isinstance(image, PixelFacts) and image.has_non_finite]:
        message = f"NaN or infinity occurs in {counted(len(files), 'image')}."
        yield found("non-finite-pixels", message, files, excluding(files))


def exif_rotation(context: Context) -> Iterator[Finding]:
    if context.corrections.orientation:
        return
    tagged = [
        (s.image, i.header, m.header if m else None)
        for s, i, m in context.scan
        if i.header and i.header.orientation > 1
    ]
    if not tagged:
        return
    tags = listed(sorted({image.orientation for _, image, _ in tagged}))
    undecided = sum(not mask_tells(image, mask) for _, image, mask in tagged)
    message = f"An EXIF orientation ({tags}) is set on {counted(len(tagged), 'image')}. "
    message += (
        f"For {undecided:,} of them, the files do not tell whether to apply it."
        if undecided
        else "The masks' sizes tell whether to apply it."
    )
    choices = {"exif": "Turn by the tag", "stored": "Keep as stored"} if undecided else {"stored": "Follow the masks"}
    remedies = (Remedy(title, {"corrections.orientation": way}, safe=not undecided) for way, title in choices.items())
    yield found("exif-rotation", message, (path for path, _, _ in tagged), *remedies)


def size_mismatches(context: Context) -> Iterator[Finding]:
    kinds = defaultdict(list)
    for position, sample in enumerate(context.dataset.samples):
        image, mask = context.scan.headers(position)
        if not (image and mask and sample.mask):
            continue
        if (size := turned_size(image, orientation_for(image, mask, None))) != mask.size:
            kinds[_relation(size, mask.size)].append((sample.mask, size, mask.size))
    for relation, pairs in kinds.items():
        (path, image_size, mask_size), files = pairs[0], [path for path, _, _ in pairs]
        message = (
            f"In {counted(len(pairs), 'mask')}, {relation}: {os.path.basename(path)} is {spelled_size(mask_size)}, "
            f"and its image {spelled_size(image_size)}."
        )
        yield found("size-mismatch", message, files, excluding(files))


def _relation(image: tuple[int, int], mask: tuple[int, int]) -> str:
    if image == mask[::-1]:
        return "height and width are swapped"
    # Either side may have been rounded by up to a pixel.
    has_same_shape = abs(image[0] * mask[1] - image[1] * mask[0]) < max(*image, *mask)
    is_scaled = has_same_shape and image[0] != mask[0] and image[1] != mask[1]
    return "the size is scaled up or down" if is_scaled else "the size is unrelated to the image's"


def mixed_sizes(context: Context) -> Iterator[Finding]:
    if len(sizes := context.scan.sizes) > 1:
        usual = next(iter(sizes))
        message = f"There are {len(sizes):,} image sizes. The most common is {spelled_size(usual)}, "
        message += f"with {counted(sizes[usual], 'image')}."
        message += _odd_array(context, lambda header: header.size == usual)
        yield found("mixed-sizes", message, (path for path, header in context.images() if header.size != usual))


def _odd_array(context: Context, is_usual: Callable[[Header], bool]) -> str:
    """Names the axis in which a NumPy array differs from the others, since arrays are known by their shape."""
    arrays = [(path, header) for path, header in context.images() if header.format == "NPY"]
    usual = next((header for _, header in arrays if is_usual(header)), None)
    odd = (f" {differing_axes(path, h.shape, usual.shape)}" for path, h in arrays if usual and not is_usual(h))
    return next(odd, "")


def mixed_channels(context: Context) -> Iterator[Finding]:
    def channels(header: Header) -> str:
        return f"{header.channels} bands" if header.mode == "bands" else header.mode

    return _mixed(context, "mixed-channels", "channels", channels, CHANNELS)


def mixed_depths(context: Context) -> Iterator[Finding]:
    return _mixed(context, "mixed-depths", "depth", lambda header: header.dtype, DEPTHS)


def _mixed(
    context: Context, code: str, field: str, kind_of: Callable[[Header], str], convertible: tuple[str, ...]
) -> Iterator[Finding]:
    kinds = {path: kind_of(header) for path, header in context.images()}
    if target := getattr(context.corrections, field):
        kinds = {path: target if kind in convertible else kind for path, kind in kinds.items()}
    counts = Counter(kinds.values())
    if len(counts) < 2:
        return
    usual = max(counts, key=lambda kind: (counts[kind], kind in ("RGB", "uint8")))
    minority = [path for path, kind in kinds.items() if kind != usual]
    others = listed(f"{count:,} {kind}" for kind, count in counts.most_common() if kind != usual)
    remedies = [excluding(minority, safe=False)]
    if set(counts) <= set(convertible):
        target = usual if usual in convertible[:2] else convertible[0]
        remedies.insert(0, Remedy(f"Convert all to {target}", {f"corrections.{field}": target}))
    message = f"The most common kind is {usual}, with {counted(counts[usual], 'image')}. The others are {others}."
    if field == "channels":
        message += _odd_array(context, lambda header: kind_of(header) == usual)
    yield found(code, message, minority, *remedies, severity="note" if context.dataset.in_class_folders else None)


def blank(context: Context) -> Iterator[Finding]:
    scan, excluded = context.whole, context.corrections.excluded_files(context.dataset)
    kinds = {scan.dataset.samples[at].image: kind for at, kind in blank_images(scan.images).items()}
    if scan.dataset.slice_axis is not None:  # Most scans end in empty slices.
        shown = {sample.group for sample in scan.dataset.samples if sample.image not in kinds}
        kinds = {s.image: kinds[s.image] for s in scan.dataset.samples if s.group not in shown}
    if files := [path for path in kinds if path not in excluded]:
        nearly = ", or nearly so," if any(kinds[path] == Blankness.NEARLY for path in files) else ""
        names = listed(map(os.path.basename, files), 3)
        message = f"All pixels are equal{nearly} in {counted(len(files), 'image')}: {names}."
        yield found("blank-image", message, files, excluding(files, safe=False))


def no_data(context: Context) -> Iterator[Finding]:
    numbers, shares = set(), {}
    for path, facts in context.scan.by_id():
        header = None if facts.error else facts.header
        if isinstance(facts, PixelFacts) and header and header.no_data is not None:
            numbers.add(header.no_data)
            shares[path] = 1 - facts.moments[0].min() / header.pixel_count
    if shares:
        worst = max(shares, key=shares.__getitem__)
        spelled = listed(f"{number:.10g}" for number in sorted(numbers))
        message = (
            f"No-data ({spelled}) is in {counted(len(shares), 'image')}, "
            f"and fills {percent(shares[worst])} of {os.path.basename(worst)}. The mean and deviation leave it out."
        )
        yield found("no-data", message, shares, excluding(shares, safe=False))


CHECKS = (non_finite_pixels, exif_rotation, size_mismatches, mixed_sizes, mixed_channels, mixed_depths, blank, no_data)
