"""This module provides the built-in palettes.

Each file in `resources/presets` holds one dataset's label table and the presets made from it.
"""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from inspector.basics import values
from inspector.basics.errors import InspectorError
from inspector.basics.values import Color, Value
from inspector.basics.wording import choose_from, listed
from inspector.palette.adapting import adapt_label_map
from inspector.palette.categories import for_categories
from inspector.palette.census import Census
from inspector.palette.model import UNMAPPED, LabelClass, Palette
from inspector.storage import resource

_TRIVIAL_COLORS = ((0, 0, 0), (255, 255, 255))
_RECOGNIZED_SHARE = 0.9
_MOST_VOID_SHARE = 0.3
_MOST_IGNORED_SHARE = 0.5


@dataclass(frozen=True)
class Label:
    id: int
    name: str
    color: Color


@dataclass(frozen=True)
class Preset:
    name: str
    title: str
    labels: tuple[Label, ...]
    classes: tuple[tuple[str, tuple[Label, ...]], ...]
    """Lists each class's name and labels, in index order. All other labels are ignored."""
    least_colors: int
    """A dataset must hold this many of the table's colors to be recognized."""
    hallmarks: tuple[Color, ...] = ()
    """If there are any, the dataset must also hold one of these colors."""
    telling_ids: tuple[int, ...] = ()
    """Integer masks are recognized if they hold all of these, and the first one widely."""
    void_index: int | None = None
    """Converted copies of the dataset commonly use this index for void, besides 255."""
    ids_only: bool = False
    """Masks hold the ids, and the colors are for display. No other numbering is guessed, as too many are in use."""
    trained: "Preset | None" = None
    """Masks may also hold the class indices of this other preset of the table."""
    ignores_255: bool = True
    """False means that 255 is a sign of another numbering, so it must stay without a class."""

    def palette(self) -> Palette:
        """Returns a palette that maps both colors and label ids, until it is adapted to a dataset."""
        both = self.for_ids() if self.ids_only else self._palette(lambda label: (label.color, label.id), (255,))
        return replace(both, preset_name=self.name)

    def for_colors(self) -> Palette:
        return self._palette(lambda label: (label.color,))

    def for_ids(self) -> Palette:
        return self._palette(lambda label: (label.id,), (255,) if self.ignores_255 else ())

    def for_indices(self) -> Palette:
        """Returns the palette for masks that already hold class indices."""
        void = (255,) if self.void_index is None else (self.void_index, 255)
        return Palette.of((replace(label, values=(label.index,)) for label in self.for_ids().classes), void)

    def adapted(self, census: Census) -> tuple[Palette, str]:
        """Returns the variant for this dataset, and the kind of values that it maps."""
        if self.ids_only:
            return self.for_ids(), "label ids"
        if census.reading.has_colors or self._known_colors(census) or self._is_plain_color(census):
            return self.for_colors(), "colors"
        if self._holds_indices(census):
            return self.for_indices(), "training ids, which are kept"
        if self.trained and self.trained._holds_indices(census):
            indices = {members[0]: (index,) for index, (_, members) in enumerate(self.trained.classes)}
            return self._palette(lambda label: indices.get(label, ()), (255,)), "training ids"
        return self.for_ids(), "label ids"

    def doubts(self, census: Census) -> tuple[str, ...]:
        """Returns a sentence for each sign that these masks are not numbered as the preset takes them to be."""
        if census.categories:  # They are matched by name.
            return ()
        palette, kind = self.adapted(census)
        match, found = census.match(palette), []
        if lacking := values.distinct(match.values[match.indices == UNMAPPED]).tolist():
            shown = listed(lacking, 4, "; ", lambda code: values.spelled(values.decode(code)))
            found.append(f"The masks hold values that the {self.name} preset lacks: {shown}.")
        ignored = census.pixels[match.indices == palette.ignore_index].sum() / max(1, census.pixels.sum())
        if ignored > _MOST_IGNORED_SHARE:
            found.append(f"The {self.name} preset ignores {ignored:.0%} of the pixels.")
        stored = census.pixels_by_value.keys()
        could_be_indices = kind == "label ids" and stored <= (self.trained or self).for_indices().mapping.keys()
        if could_be_indices and any(palette.mapping.get(value) != value for value in stored - {255}):
            found.append(f"The {self.name} preset reads the masks as label ids, but they could be class indices.")
        elif self.trained and kind != "colors" and stored <= {*range(len(self.classes) + 1), 255}:
            found.append(f"The masks hold only small numbers, and the {self.name} preset reads them as {kind}.")
        return tuple(found)

    def names_and_colors(self, census: Census) -> dict[Value, tuple[str, Color]]:
        """Returns a name and a color for the masks' values.

        Indexed images are named by color, whatever their indices.
        """
        if not self._known_colors(census):
            return {label.id: (label.name, label.color) for label in self.labels}
        by_color = {label.color: (label.name, label.color) for label in reversed(self.labels)}
        codes = census.reading.values(census.entries).tolist()
        looks = map(tuple, values.colors_of(census.entries)[:, :3].tolist())
        return {
            values.decode(code): by_color[look] for code, look in zip(codes, looks, strict=True) if look in by_color
        }

    def evidence(self, census: Census) -> int:
        """Counts the values that point to this preset. Returns 0 if the dataset is not recognized."""
        if census.categories:  # Their ids mean nothing, unless they have the table's names too.
            known = {(label.id, label.name) for label in self.labels}
            fitting = [(category.value, category.name) in known for category in census.categories.listed]
            return len(fitting) if all(fitting) and len(fitting) >= self.least_colors else 0
        if self.ids_only:
            return 0
        colors = self._known_colors(census)
        if len(colors) >= self.least_colors and (not self.hallmarks or colors.intersection(self.hallmarks)):
            return len(colors)
        pixels = census.pixels_by_value
        if self.telling_ids and set(self.telling_ids) <= pixels.keys() <= self.for_ids().mapping.keys():
            return len(pixels) if pixels[self.telling_ids[0]] > 0.08 * sum(pixels.values()) else 0
        return 0

    def _known_colors(self, census: Census) -> set[Value]:
        """Returns the table's colors in the masks, apart from black and white, if they cover nearly all such pixels."""
        looks = values.pack_colors(values.colors_of(census.entries), values.RGB)
        known = self.for_colors().look_up(looks) != UNMAPPED
        known &= values.kind_of(census.entries) != values.INTEGER
        telling = ~np.isin(looks, values.encode_all(_TRIVIAL_COLORS))
        if census.pixels[known & telling].sum() < _RECOGNIZED_SHARE * census.pixels[telling].sum():
            return set()
        return {values.decode(code) for code in looks[known & telling]}

    def _is_plain_color(self, census: Census) -> bool:
        """Tells whether these are color masks with only black and white, whose gray levels are not label ids."""
        plain = {color[0] for color in _TRIVIAL_COLORS if color in self.for_colors().mapping}
        return bool((values.kind_of(census.entries) == values.RGBA).all()) and census.pixels_by_value.keys() <= plain

    def _holds_indices(self, census: Census) -> bool:
        pixels, by_id = census.pixels_by_value, self.for_ids()
        if not pixels.keys() <= self.for_indices().mapping.keys():
            return False
        if all(label.values == (label.index,) for label in by_id.classes):
            return False
        if self.void_index is not None:
            return True
        # Small numbers could be either. As label ids they would leave implausibly much of the data void.
        void = sum(count for value, count in pixels.items() if value in by_id.ignore)
        return 255 in pixels or void > _MOST_VOID_SHARE * sum(pixels.values())

    def _palette(self, keys: Callable[[Label], tuple[Value, ...]], void: tuple[Value, ...] = ()) -> Palette:
        owners = {key: label for label in reversed(self.labels) for key in keys(label)}
        classes = [
            LabelClass(index, name, members[0].color, tuple(k for m in members for k in keys(m) if owners[k] == m))
            for index, (name, members) in enumerate(self.classes)
        ]
        taken = {value for label in classes for value in label.values}
        every_key = dict.fromkeys([*(key for label in self.labels for key in keys(label)), *void])
        return Palette.of(classes, (key for key in every_key if key not in taken), self._member_names(owners))

    def _member_names(self, owners: dict[Value, Label]) -> dict[Value, str]:
        """Names every value if the preset groups labels. Other presets stay palettes of version 1."""
        if all(len(members) == 1 for _, members in self.classes):
            return {}
        alone = {members[0] for name, members in self.classes if [member.name for member in members] == [name]}
        return {value: label.name for value, label in owners.items() if label not in alone}


@cache
def presets() -> dict[str, Preset]:
    tables = (tomllib.loads(path.read_text("utf-8")) for path in sorted(resource("presets").glob("*.toml")))
    return {name: _preset(name, table) for table in tables for name in table["presets"]}


def preset_named(name: str) -> Preset:
    if name.lower() not in presets():
        raise InspectorError(f"There is no preset {name!r}. {choose_from(name, presets())}")
    return presets()[name.lower()]


def recognize(census: Census) -> Preset | None:
    """Returns the preset with the most evidence. Among presets made from one table, the first wins."""
    best = max(presets().values(), key=lambda preset: preset.evidence(census))
    return best if best.evidence(census) else None


def preset_behind(palette: Palette, census: Census) -> Preset | None:
    """Returns the preset that gives these masks the same labels as a stored palette, and most of its names."""
    names = [label.name for label in palette.classes]
    for preset in presets().values():
        shared = sum(own == name for own, (name, _) in zip(names, preset.classes, strict=False))
        is_alike = len(names) == len(preset.classes) and 2 * shared > len(names)
        if is_alike and preset.adapted(census)[0].mapping == palette.mapping:
            return preset
    return None


def adapted(palette: Palette, census: Census) -> Palette:
    """Adapts a preset or a label map to the kind of values in these masks. Other palettes stay as they are."""
    if census.categories and (palette.preset_name or palette.open_to):
        preset = preset_named(palette.preset_name) if palette.preset_name else None
        if preset is None:
            return for_categories(palette, census.categories)
        return for_categories(preset.for_ids(), census.categories, {label.name: label.id for label in preset.labels})
    if palette.preset_name:
        return preset_named(palette.preset_name).adapted(census)[0]
    return adapt_label_map(palette, census)


def _preset(name: str, table: dict[str, Any]) -> Preset:
    labels = {row[1]: _label(*row) for row in table["labels"]}
    spec, recognition = table["presets"][name], table.get("recognize", {})
    # A class is a label's name, or a list of its own name and its labels. By default each label with an id is one.
    void = table.get("void", ())
    classes = spec.get("classes", [one.name for one in labels.values() if 0 <= one.id < 255 and one.name not in void])
    rows = [[row, row] if isinstance(row, str) else row for row in classes]
    return Preset(
        name,
        spec["title"],
        tuple(labels.values()),
        tuple((row[0], tuple(labels[member] for member in row[1:])) for row in rows),
        recognition.get("colors", recognition.get("categories", len(labels))),
        tuple(labels[hallmark].color for hallmark in recognition.get("hallmarks", ())),
        tuple(recognition.get("ids", ())),
        spec.get("void_index"),
        table.get("ids_only", False),
        _preset(spec["trained"], table) if "trained" in spec else None,
        table.get("ignores_255", True),
    )


def _label(id: int, name: str, color: list[int] | None = None) -> Label:
    red, green, blue = color or values.distinct_color(id)
    return Label(id, name, (red, green, blue))
