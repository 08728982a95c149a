"""Filters are a query as a person builds it: conditions that have titles, and that come and go one by one."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from inspector.basics.values import Value
from inspector.dataset import Dataset
from inspector.inspection.querying import Pixels, Query, Search
from inspector.labeling.coverage import Coverage
from inspector.palette.reserved import without_reserved

Facet = Literal["class", "member", "tag", "split", "size", "finding", "state", "text"]

STATES = ("reviewed", "excluded", "noted", "corrected")
_NEGATIONS = ("lacks ", "without ", "not ", "no ", "-")
_TITLES: dict[Facet, tuple[str, str]] = {
    "class": ("has {}", "lacks {}"),
    "member": ("has {}", "lacks {}"),
    "tag": ("tagged {}", "not tagged {}"),
    "split": ("in {}", "not in {}"),
    "size": ("size {}", "not size {}"),
    "finding": ("finding {}", "no finding {}"),
    "state": ("{}", "not {}"),
    "text": ("text “{}”", ""),
}
_FIELDS: dict[Facet, tuple[str, str]] = {
    "class": ("has", "lacks"),
    "member": ("has", "lacks"),
    "tag": ("tags", "without_tags"),
    "split": ("splits", "without_splits"),
    "size": ("sizes", "without_sizes"),
    "finding": ("findings", "without_findings"),
}


@dataclass(frozen=True)
class KnownClass:
    """A known class is a class named by its stored values, since an edit can give its index to other pixels."""

    name: str
    values: frozenset[Value] = frozenset()
    """Labels of whole images have no values, and neither has a new class. Those are known by their names."""
    is_former: bool = False
    """No class has exactly these values any more, as after a merge or a split."""
    group: str | None = None
    """The values are a member of the class with this name."""

    @property
    def facet(self) -> Facet:
        return "class" if self.group is None else "member"

    def __str__(self) -> str:
        if self.group is not None:
            return f"{self.name} (in {self.group})"
        return f"the former {self.name}" if self.is_former else self.name


class Classes:
    """These are the classes that a dataset has under one palette, and the members of its groups."""

    def __init__(self, dataset: Dataset, coverage: Coverage) -> None:
        self._dataset, self._coverage = dataset, coverage

    @cached_property
    def indices(self) -> dict[KnownClass, int]:
        if not self._dataset.has_masks:
            return {KnownClass(name): index for name, index in self._dataset.classes.items()}
        labels = without_reserved(self._coverage.palette).classes  # Painting a class does not make it another.
        return {KnownClass(label.name, frozenset(label.values)): label.index for label in labels}

    @cached_property
    def members(self) -> list[KnownClass]:
        """Returns the named members of groups, and the named values that are ignored."""
        palette = self._coverage.palette
        values = defaultdict(set)
        for value, name in palette.member_names.items():
            values[palette.mapping[value], name].add(value)
        members = []
        for (index, name), own in sorted(values.items()):
            label = palette.by_index.get(index)
            if label is None or (label.name, len(label.values)) != (name, len(own)):
                members.append(KnownClass(name, frozenset(own), group=label.name if label else "ignored"))
        return members

    def named(self, indices: Collection[int], values: Collection[Value]) -> KnownClass | None:
        """Returns the one class or member that these indices or values stand for, if there is one."""
        if not indices:
            return self._with_values(frozenset(values)) if values else None
        return next((own for own, index in self.indices.items() if set(indices) == {index} and not values), None)

    def _with_values(self, values: frozenset[Value]) -> KnownClass | None:
        return next((own for own in (*self.indices, *self.members) if own.values == values), None)

    def followed(self, known: KnownClass) -> KnownClass | None:
        """Returns a class of an earlier palette as this one names it, or None if nothing tells its pixels any more."""
        if known in self.indices:
            return known
        if not known.values:
            return None
        if known in self.members:
            return known
        if same := self._with_values(known.values):
            return same
        listed, found = self._coverage.palette.mapping, self._coverage.by_value
        is_spelled_alike = any(value in listed or value in found for value in known.values)
        return replace(known, is_former=True, group=None) if is_spelled_alike else None

    def pixels(self, known: KnownClass) -> Pixels:
        return self.indices.get(known, known.values)

    def holder_count(self, known: KnownClass) -> int:
        if not self._dataset.has_masks:
            return self._dataset.label_counts[known.name]
        if known in self.indices:
            tally = self._coverage.by_index.get(self.indices[known])
            return tally.files if tally else 0
        if len(known.values) == 1:  # A palette may have thousands of members, and single values are counted already.
            count = self._coverage.by_value.get(next(iter(known.values)))
            return count.files if count else 0
        return len(self._coverage.holders(stored=known.values))


@dataclass(frozen=True)
class Condition:
    facet: Facet
    subject: KnownClass | str | tuple[int, int]
    is_negated: bool = False

    @property
    def name(self) -> str:
        return "{}×{}".format(*self.subject) if isinstance(self.subject, tuple) else str(self.subject)

    @property
    def word(self) -> str:
        """Returns what the user would type for the subject. For a member, that lacks the name of its group."""
        return self.subject.name if isinstance(self.subject, KnownClass) else self.name

    @property
    def title(self) -> str:
        return _TITLES[self.facet][self.is_negated].format(self.name)

    @property
    def opposite(self) -> "Condition":
        return replace(self, is_negated=not self.is_negated)


@dataclass(frozen=True)
class Order:
    by: KnownClass
    is_least_first: bool = False

    @property
    def title(self) -> str:
        return f"{'least' if self.is_least_first else 'most'} {self.by}"


@dataclass(frozen=True)
class Filters:
    conditions: tuple[Condition, ...] = ()
    order: Order | None = None

    def __bool__(self) -> bool:
        return bool(self.conditions or self.order)

    def with_condition(self, added: Condition) -> "Filters":
        """Adds a condition, in place of its opposite. A text replaces the earlier text."""
        if added.facet == "text":
            kept = [own for own in self.conditions if own.facet != "text"]
        else:
            kept = [own for own in self.conditions if own not in (added, added.opposite)]
        return replace(self, conditions=(*kept, added))

    def without(self, removed: Condition) -> "Filters":
        return replace(self, conditions=tuple(own for own in self.conditions if own != removed))

    def followed(self, classes: Classes) -> tuple["Filters", list[str]]:
        """Returns the filters under another palette, and the titles of those that had to go."""
        conditions, lost = [], []
        for condition in self.conditions:
            if not isinstance(condition.subject, KnownClass):
                conditions.append(condition)
            elif known := classes.followed(condition.subject):
                conditions.append(replace(condition, facet=known.facet, subject=known))
            else:
                lost.append(condition.title)
        order = None
        if self.order and (known := classes.followed(self.order.by)):
            order = replace(self.order, by=known)
        elif self.order:
            lost.append(self.order.title)
        return Filters(tuple(conditions), order), lost

    def query(self, classes: Classes, tags: Collection[str], among: Sequence[int] | None = None) -> Query:
        """Returns the query. `tags` are those in use, since a tag goes with its last sample while its filter stays."""
        lists: dict[str, list[object]] = defaultdict(list)
        fields: dict[str, Any] = {"among": among}
        for condition in self.conditions:
            facet, subject = condition.facet, condition.subject
            if facet == "text":
                fields["text"] = subject
            elif facet == "state":
                fields[condition.name] = not condition.is_negated
            elif facet != "tag" or subject in tags:
                wanted = classes.pixels(subject) if isinstance(subject, KnownClass) else subject
                lists[_FIELDS[facet][condition.is_negated]].append(wanted)
            elif not condition.is_negated:
                fields["among"] = ()
        if self.order:
            fields["least" if self.order.is_least_first else "most"] = classes.pixels(self.order.by)
        fields.update((name, tuple(wanted)) for name, wanted in lists.items())
        return Query(**fields)


def offered(search: Search, classes: Classes) -> dict[Condition, int]:
    """Returns the conditions that there are to choose from, without their opposites, and how many samples meet each."""
    counts: Mapping[Facet, Mapping[Any, int]] = {
        "tag": search.tag_counts,
        "split": search.moved_dataset.splits,
        "state": {state: search.count(Query(**{state: True})) for state in STATES},  # type: ignore[arg-type]
        "class": {known: classes.holder_count(known) for known in classes.indices},
        "member": {known: classes.holder_count(known) for known in classes.members},
        "finding": search.finding_counts,
        "size": search.size_counts,
    }
    return {Condition(facet, subject): count for facet, own in counts.items() for subject, count in own.items()}


def meanings(text: str, offers: Iterable[Condition]) -> list[Condition]:
    """Returns the conditions that the whole text names, as `road` or `no road` do. Any other text is searched for.

    There are several if a name is shared, as `train` is by a split and a class. `in train` or `has train` settles that.
    """
    typed = _plain(text)
    positive, is_negated = _without_negation(typed)
    by_title, by_name = [], []
    for offer in offers:
        word = _plain(offer.word)
        if typed == word:
            by_name.append(offer)
        elif is_negated and positive == word and offer.facet == "state":
            by_name.append(offer.opposite)
        elif titled := [own for own in (offer, offer.opposite) if typed in _titles(own)]:
            by_title += titled
        elif is_negated and positive == word:
            by_name.append(offer.opposite)
    return by_title or by_name or [Condition("text", text.strip())]


def _titles(condition: Condition) -> tuple[str, str]:
    return _plain(condition.title), _plain(_TITLES[condition.facet][condition.is_negated].format(condition.word))


def suggested(text: str, offers: Sequence[Condition]) -> list[Condition]:
    """Returns the conditions that a text may be the start of. Those that it means as it stands come first."""
    typed = _plain(text)
    positive, is_negated = _without_negation(typed)
    found = []
    for offer in offers:
        if _starts_a_word(typed, offer.name):
            found += [offer, offer.opposite]
        elif is_negated and _starts_a_word(positive, offer.name):
            found.append(offer.opposite)
        else:
            found += [own for own in (offer, offer.opposite) if _plain(own.title).startswith(typed)]
    if not typed:
        return found
    return list(dict.fromkeys([*meanings(text, offers), *found, Condition("text", text.strip())]))


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("×", "x").split())


def _starts_a_word(typed: str, name: str) -> bool:
    return re.search(rf"(?<![^\W_]){re.escape(typed)}", _plain(name)) is not None


def _without_negation(typed: str) -> tuple[str, bool]:
    negation = next((word for word in _NEGATIONS if typed.startswith(word)), "")
    return typed.removeprefix(negation), bool(negation)
