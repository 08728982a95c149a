"""What an export does and costs, in sentences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from inspector.basics.wording import counted, listed, spelled_size
from inspector.dataset import Kind
from inspector.exporting.converting.recipe import Item, Recipe
from inspector.exporting.planning.plan import Plan
from inspector.exporting.settings import spelled_shares
from inspector.findings import Finding
from inspector.findings.model import found

ALL_TILES_EMPTY = "Every tile is empty. Keep empty tiles."
_FITS = {
    "pad": "Scaled to fit {size}, then padded below and to the right.",
    "stretch": "Stretched to {size}.",
    "crop": "Scaled to cover {size}, then cut to the center.",
    "tile": "Cut into tiles of {size} that overlap by {overlap} pixels. Those at the edges are padded.",
}


def steps_taken(recipe: Recipe) -> Iterator[str]:
    settings = recipe.settings
    if settings.size:
        yield _FITS[settings.fit].format(size=spelled_size(settings.size), overlap=settings.overlap)
    if settings.size and recipe.palette.classes:
        if not settings.tiles:
            yield f"Masks were resampled by {settings.mask_sampling}."
        if settings.fit in ("pad", "tile"):
            yield f"Padding has the label {recipe.mask_fill}."
    if settings.make_splits:
        yield f"Split {spelled_shares(settings.make_splits)} with seed {settings.seed}, stratified by class."


def notes_on(plan: Plan) -> Iterator[str]:
    """Yields the notes that are known before anything is written."""
    recipe, choice = plan.recipe, plan.choice
    settings, palette = recipe.settings, recipe.palette
    yield from plan.notes
    if "{label}" in recipe.layout.images:
        yield from _renumbered_classes(plan)
    if plan.dataset.kind is Kind.BOXES and settings.size:
        yield "Boxes follow their images, and end at the edge of a crop or a tile."
    yield from plan.dataset.notes
    yield from _dropped_tags(plan)
    if not plan.dataset.has_masks:
        return
    yield f"Palette: {choice.origin}."
    yield from choice.notes
    yield from choice.warnings
    if palette.ignore_index != choice.palette.ignore_index:
        yield f"Ignored pixels are {palette.ignore_index} here, as {recipe.layout.title} expects."
    if settings.tiles and settings.drop_empty:
        background = f" and {recipe.background.name!r}" if recipe.background else ", as no class is named background"
        yield f"A tile counts as empty if it holds nothing but ignored pixels{background}."
    if len(palette.classes) == 2 and settings.size and settings.fit in ("pad", "tile") and settings.mask_fill is None:
        yield (
            f"Masks are padded with the ignore index, {palette.ignore_index}, which binary cross-entropy cannot "
            "ignore. For that loss, pad with 0 (--mask-fill 0)."
        )


def _dropped_tags(plan: Plan) -> Iterator[str]:
    if not plan.recipe.settings.masks_only and any(one.code == "orientation" for one in plan.account.decisions):
        turned = sum(item.orientation > 1 for item in plan.items)
        yield f"EXIF orientation tags are removed. They turn {counted(turned, 'image')}, and the others stay as stored."


def cut_notes(recipe: Recipe, boxes: int) -> tuple[str, ...]:
    """Returns a note on the boxes that cropping removes. Tiles need none: what one lacks is in another."""
    return (f"Cropping cuts away {counted(boxes, 'box')}.",) if boxes and not recipe.settings.tiles else ()


def lost_classes(items: Sequence[Item], lost: Sequence[tuple[int, ...]]) -> dict[int, list[str]]:
    """Maps each class that vanishes from some masks to those masks. The class with the most comes first."""
    masks = defaultdict(list)
    for item, indices in zip(items, lost, strict=True):
        for index in indices:
            masks[index].append(item.sample.mask or "")
    return dict(sorted(masks.items(), key=lambda entry: (-len(entry[1]), entry[0])))


def loss_findings(recipe: Recipe, lost: dict[int, list[str]]) -> tuple[Finding, ...]:
    if not lost:
        return ()
    classes = (f"{recipe.palette.by_index[index].name} from {counted(len(f), 'mask')}" for index, f in lost.items())
    cause = "Shrinking and cropping erase" if recipe.settings.fit == "crop" else "This size erases"
    files = sorted({path for paths in lost.values() for path in paths})
    fix = "Use tiles, or the smallest size that keeps every class (--size smallest)."
    return (found("class-lost", f"{cause} {listed(classes)}.", files, fix=fix),)


def _renumbered_classes(plan: Plan) -> Iterator[str]:
    """Yields a note where ImageFolder will renumber classes, because of a gap or a class that a split lacks."""
    splits: dict[str | None, dict[str, str]] = defaultdict(dict)
    for item in plan.items:
        if item.class_folder and item.sample.label:
            splits[item.sample.split][item.class_folder] = item.sample.label
    classes = plan.dataset.classes
    for split, labels in splits.items():
        indices = {labels[folder]: index for index, folder in enumerate(sorted(labels))}
        if moved := [f"{label} as {i}, not {classes[label]}" for label, i in indices.items() if i != classes[label]]:
            yield (
                f"ImageFolder will number {listed(moved, 3, '; ')}{f', in {split}' if split else ''}. "
                "To keep the indices, take the labels from manifest.csv, as dataset.py does."
            )
