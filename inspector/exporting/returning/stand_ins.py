"""A stand-in is the entry that a file gets for a reserved value, which no file may hold."""

from collections.abc import Iterator
from itertools import chain, count

import numpy as np

from inspector.basics import values
from inspector.basics.advice import Advice, joined
from inspector.basics.values import Codes, Value
from inspector.exporting.refusal import Refusal
from inspector.findings.model import using_palette
from inspector.labeling.context import Context


def stand_ins_for(context: Context, reserved: Codes) -> tuple[dict[int, int], list[str]]:
    """Returns the stand-in for each of these reserved entries, which must have a class, and notes that say so."""
    palette, census = context.choice.palette, context.as_scanned.clean_census
    match, has_colors = census.match(palette), census.reading.has_colors
    # A free value that was copied back lies only under its own paint, and so is chosen again.
    taken = {*palette.mapping, *context.whole.census.pixels_by_value}
    taken |= {value[:3] for value in taken if isinstance(value, tuple)}
    indices = {entry: palette.mapping[values.decode(entry)] for entry in reserved.tolist()}
    by_index, notes = {}, []
    for index in sorted(set(indices.values())):
        label = palette.by_index.get(index)
        name = repr(label.name) if label else "ignored"
        held = np.flatnonzero(match.indices == index)
        known = (label.values if label else palette.ignore) if not len(held) else ()
        fitting = [own for own in known if not values.is_reserved(own) and isinstance(own, tuple) == has_colors]
        if len(held):
            place = held[census.pixels[held].argmax()]
            value, entry = values.decode(match.values[place]), int(census.entries[place])
            why = "the commonest value of such pixels in the dataset"
        elif fitting:
            value, entry, why = fitting[0], values.encode(fitting[0]), "as in the palette"
        else:
            _require_fixed_palette(context, name)
            wanted = _colors(label.color if label else (255, 255, 255)) if has_colors else chain([index], count(1))
            value = next(own for own in wanted if own not in taken)
            taken.add(value)
            entry, why = values.encode(value), "which no mask holds yet. Tell your other programs what it means"
        by_index[index] = entry
        notes.append(f"Pixels painted as {name} are written as {census.spelled(value)}, {why}.")
    return {entry: by_index[index] for entry, index in indices.items()}, notes


def _require_fixed_palette(context: Context, name: str) -> None:
    """The default palette follows the files, so a new value in one of them could change the labels of all."""
    if not (context.choice.given or context.as_scanned.dataset.categories):
        raise Refusal(
            joined(
                f"Pixels painted as {name} need a value that no mask holds yet. Once it is copied back, the default "
                "palette could number all classes differently. Accept the palette first",
                Advice(", or give one with --palette"),
                ".",
            ),
            remedies=[using_palette("Use the palette as shown", context.choice.palette)],
        )


def _colors(first: Value) -> Iterator[Value]:
    yield first
    yield from map(values.distinct_color, count(1))
