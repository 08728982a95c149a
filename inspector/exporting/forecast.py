"""What an export would give and cost, without writing anything."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from inspector.dataset.model import SPLITS
from inspector.errors import DataError
from inspector.exporting.conversion import Conversion
from inspector.exporting.fitting import Fitting, Size
from inspector.exporting.notes import ALL_TILES_EMPTY, loss_findings, lost_classes, notes_on
from inspector.exporting.plan import Plan
from inspector.exporting.recipe import Item, Recipe
from inspector.exporting.result import Export
from inspector.exporting.writing import write_sample
from inspector.work import MEMORY, Work

_ENCODED_SAMPLES = 12
_MOST_ENCODED_PIXELS = 60_000_000


def forecast(plan: Plan, out: Path, work: Work) -> Export:
    """Exact, but for the bytes, which come from encoding a few samples."""
    recipe, items = plan.recipe, plan.items
    if recipe.settings.size and (plan.dataset.has_masks or recipe.box_reading):
        outcomes = list(work.map("Previewing", partial(_outcome, recipe=recipe), items))
    else:
        own = {size: _unmasked_outcome(size, recipe) for size in plan.sizes}
        outcomes = [own[item.size] for item in items]
    pieces, dropped, pixels, padding, lost = zip(*outcomes, strict=True)
    if not any(pieces):
        raise DataError(ALL_TILES_EMPTY)
    splits: Counter[str | None] = Counter()
    for item, count in zip(items, pieces, strict=True):
        splits[item.sample.split] += count
    losses = lost_classes(items, lost)
    return Export(
        out,
        sum(pieces),
        {split: splits[split] for split in SPLITS if splits[split]},
        recipe.settings.size,
        round(sum(pixels) * _bytes_per_pixel([i for i, n in zip(items, pieces, strict=True) if n], recipe, work)),
        sum(padding) / max(1, sum(pixels)),
        losses,
        sum(dropped),
        plan.skipped,
        (*plan.findings, *loss_findings(recipe, losses)),
        tuple(notes_on(plan)),
        dry_run=True,
    )


class _Outcome(NamedTuple):
    pieces: int
    dropped: int
    pixels: int
    padding: int
    lost: tuple[int, ...]

    @classmethod
    def of(cls, kept: Sequence[Fitting], dropped: int = 0, lost: tuple[int, ...] = ()) -> "_Outcome":
        pixels = sum(fitting.size[0] * fitting.size[1] for fitting in kept)
        return cls(len(kept), dropped, pixels, sum(fitting.padding for fitting in kept), lost)


def _unmasked_outcome(size: Size, recipe: Recipe) -> _Outcome:
    return _Outcome.of(recipe.fittings(size))


def _outcome(item: Item, recipe: Recipe) -> _Outcome:
    if recipe.settings.tiles and not recipe.settings.drop_empty:
        return _unmasked_outcome(item.size, recipe)
    conversion = Conversion(item, recipe)
    with MEMORY.reserve(6 * item.size[0] * item.size[1]):
        parts = [(part.fitting, part.is_dropped, conversion.lost(part.shown)) for part in conversion.parts()]
    kept = [fitting for fitting, is_dropped, _ in parts if not is_dropped]
    return _Outcome.of(kept, len(parts) - len(kept), tuple(index for _, _, lost in parts for index in lost))


def _bytes_per_pixel(items: Sequence[Item], recipe: Recipe, work: Work) -> float:
    largest = max((item.size[0] * item.size[1] for item in items), default=1)
    count = min(_ENCODED_SAMPLES, max(1, _MOST_ENCODED_PIXELS // largest))
    chosen = items[:: max(1, len(items) // count)][:count]
    results = work.map("Estimating the size", partial(write_sample, recipe=recipe, folder=None), chosen)
    pieces = [piece for written in results for piece in written.pieces]
    if recipe.layout.in_arrays and pieces and (header := pieces[0].header):
        return header.decoded_bytes / header.pixel_count + bool(pieces[0].mask) * recipe.palette.dtype().itemsize
    return sum(piece.bytes for piece in pieces) / max(1, sum(piece.size[0] * piece.size[1] for piece in pieces))
