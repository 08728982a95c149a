"""This module describes the steps that hold other steps, by the ways that a sample can take through them."""

import itertools
import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from inspector.batches.picture import Picture, Raises
from inspector.batches.steps.kinds import FLAG, PROBABILITY, optional, sequence_of, within
from inspector.batches.steps.spec import ALBUMENTATIONS, DIALECTS, Arguments, Branching, Plan, StepType

Chances = Mapping[int, float]

_MOST_PLANS = 120
"""A container with more ways through it is represented by a fixed sample of them."""


def _all(arguments: Arguments, chances: Chances) -> list[Plan]:
    return [(1, tuple(chances))]


def _weighted(weights: Chances) -> list[Plan]:
    total = sum(weights.values())
    return [(weight / total, (place,)) for place, weight in weights.items() if weight] if total else [(1, ())]


def _random_choice(arguments: Arguments, chances: Chances) -> list[Plan]:
    return _weighted({place: arguments["p"][place] if arguments["p"] else 1 for place in chances})


def _one_or_other(arguments: Arguments, chances: Chances) -> list[Plan]:
    if len(chances) < 2:
        return _all(arguments, chances)
    return _weighted({min(chances): arguments["p"], max(chances): 1 - arguments["p"]})


def _equally_likely(orders: Iterable[tuple[int, ...]], drawn: Callable[[random.Random], Iterable[int]]) -> list[Plan]:
    listed = list(itertools.islice(orders, _MOST_PLANS + 1))
    if len(listed) > _MOST_PLANS:
        generator = random.Random(0)
        listed = [tuple(drawn(generator)) for _ in range(_MOST_PLANS)]
    return [(1 / len(listed), order) for order in listed]


def _some_shuffled(arguments: Arguments, chances: Chances) -> list[Plan]:
    places, count = list(chances), arguments.get("n", len(chances))
    if arguments.get("replace") and places:
        return _equally_likely(itertools.product(places, repeat=count), lambda own: own.choices(places, k=count))
    count = min(count, len(places))
    return _equally_likely(itertools.permutations(places, count), lambda own: own.sample(places, count))


def _some_in_order(arguments: Arguments, chances: Chances) -> list[Plan]:
    return [(chance, tuple(sorted(order))) for chance, order in _some_shuffled(arguments, chances)]


def selected_channels(picture: Picture, arguments: Arguments) -> Picture:
    """Returns what the steps in a SelectiveChannelTransform get."""
    if picture.channels == 1:
        raise Raises("IndexError: too many indices for array: array is 2-dimensional, but 3 were indexed")
    if (last := max(arguments["channels"])) >= picture.channels:
        raise Raises(f"IndexError: index {last} is out of bounds for axis 2 with size {picture.channels}")
    return picture


def _container(name: str, summary: str, branching: Branching, dialects: tuple[str, ...] = ALBUMENTATIONS) -> StepType:
    kinds = {"p": PROBABILITY, "n": within(0, 100, whole=True), "replace": FLAG}
    return StepType(name, summary, kinds=kinds, prominent=("n",), branching=branching, dialects=dialects)


_TORCHVISION = ("v1", "v2")

STEP_TYPES = (
    _container(
        "OneOf", "Picks one of its steps, weighted by their p.", Branching(lambda _, p: _weighted(p), forces=True)
    ),
    _container(
        "SomeOf", "Picks n of its steps, and keeps their order.", Branching(_some_in_order, can_be_forced=False)
    ),
    _container("RandomOrder", "Picks n of its steps, in random order.", Branching(_some_shuffled, can_be_forced=False)),
    replace(
        _container(
            "OneOrOther",
            "Takes its first step with the chance p, and else its last.",
            Branching(_one_or_other, forces=True),
        ),
        p_is_chance=False,
    ),
    _container("Sequential", "Applies all of its steps, with the chance p.", Branching(_all)),
    replace(
        _container("SelectiveChannelTransform", "Applies its steps to some channels only.", Branching(_all)),
        predict=selected_channels,
        kinds={"p": PROBABILITY, "channels": sequence_of(within(0, whole=True))},
        roughly=lambda _: "SelectiveChannelTransform's steps are simulated on all channels.",
    ),
    _container("RandomApply", "Applies all of its steps, with the chance p.", Branching(_all), _TORCHVISION),
    replace(
        _container("RandomChoice", "Picks one of its steps, weighted by p.", Branching(_random_choice), _TORCHVISION),
        p_is_chance=False,
        kinds={"p": optional(sequence_of(within(0)))},
    ),
    _container("RandomOrder", "Applies all of its steps, in random order.", Branching(_some_shuffled), _TORCHVISION),
    _container("Compose", "Applies all of its steps.", Branching(_all), DIALECTS),
)
