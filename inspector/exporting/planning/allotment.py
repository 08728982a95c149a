"""This module assigns groups of samples to the splits, so that each split gets its share of every class."""

import random
from collections.abc import Iterator, Mapping
from itertools import combinations, product

import numpy as np

from inspector.basics.values import Array
from inspector.exporting.planning.split_checks import misses_shares


def allot(
    groups: list[list[int]],
    samples: Array,
    classes: Array,
    shares: Array,
    seed: int,
    pinned: Mapping[int, int] | None = None,
) -> Array:
    """Returns each sample's split, as a position in `shares`.

    Large groups and those with rare classes are placed first, each in the split that most lacks its classes.
    `pinned` gives some groups, by their numbers, a split that they must have.
    """
    pinned = pinned or {}
    count = sum(map(len, groups))
    group_of = np.empty(count, np.intp)
    for number, group in enumerate(groups):
        group_of[group] = number
    totals = np.bincount(classes, minlength=1)
    keys, holders = np.unique(group_of[samples] * len(totals) + classes, return_counts=True)
    bounds = np.searchsorted(keys // len(totals), np.arange(len(groups) + 1)).tolist()
    kinds = keys % len(totals)
    brought = holders / totals[kinds]
    weight = np.array([len(group) / count for group in groups])
    is_large = weight > shares.min()
    np.maximum.at(weight, keys // len(totals), brought * ~is_large[keys // len(totals)])
    # Random factors let the seed change the order, even where all groups differ in size.
    draw = random.Random(seed)
    order = np.argsort(-(weight * [draw.uniform(0.25, 1) for _ in groups] + is_large), kind="stable").tolist()
    order.sort(key=lambda number: number not in pinned)

    waiting = np.bincount(kinds, minlength=len(totals))
    held, sizes = np.zeros((len(shares), len(totals))), np.zeros(len(shares))
    places = np.empty(len(groups), np.intp)
    for done, number in enumerate(order):
        own, size = slice(bounds[number], bounds[number + 1]), len(groups[number]) / count
        # As in the Sainte-Laguë method, a split counts as full as it would be with half of this group.
        fullness = (sizes + size / 2) / shares
        if own.stop > own.start:
            by_class = (held[:, kinds[own]] + brought[own] / 2) / shares[:, None]
            fullness = fullness + by_class @ brought[own] / size
        empty = np.flatnonzero(sizes == 0)
        open_places = empty if len(order) - done <= len(empty) else np.flatnonzero(sizes + size / 2 <= shares + 1e-9)
        open_places = open_places if len(open_places) else np.arange(len(shares))
        # A class's last groups go to the splits that still lack it, train first.
        lacking = held[:, kinds[own]] == 0
        lacking &= waiting[kinds[own]] <= lacking.sum(axis=0)
        lacking[1:] &= ~lacking[0]
        if len(needy := open_places[lacking[open_places].any(axis=1)]):
            open_places = needy
        waiting[kinds[own]] -= 1
        place = places[number] = pinned.get(number, open_places[fullness[open_places].argmin()])
        sizes[place] += size
        held[place, kinds[own]] += brought[own]
    lengths = np.array([len(group) for group in groups])
    return _rebalanced(places, lengths, keys // len(totals), kinds, shares, list(pinned))[group_of]


def _rebalanced(places: Array, lengths: Array, holders: Array, kinds: Array, shares: Array, pinned: list[int]) -> Array:
    """Trades groups between the splits while they miss their shares and a trade helps. Train keeps its classes.

    Group `holders[n]` holds class `kinds[n]`.
    """
    wanted, in_train = shares * lengths.sum(), np.unique(kinds[places[holders] == 0])
    while True:
        sizes = np.bincount(places, lengths, len(shares))
        if not misses_shares(sizes.astype(int).tolist(), shares.tolist()):
            return places
        movable = places.copy()
        movable[pinned] = -1
        for moves in _helpful_trades(movable, lengths, sizes, wanted):
            traded = places.copy()
            traded[list(moves)] = list(moves.values())
            if np.isin(in_train, kinds[traded[holders] == 0]).all():
                places = traded
                break
        else:
            return places


def _helpful_trades(places: Array, lengths: Array, sizes: Array, wanted: Array) -> Iterator[dict[int, int]]:
    """Yields moves and swaps, the best first, each as the new places of its groups."""

    def cost(place: int, change: int) -> float:
        """Returns the squared miss relative to the share, so that a tiny test split weighs more than train."""
        size = sizes[place] + change
        return float((size - wanted[place]) ** 2 / min(wanted[place], size + 1e-9))

    # Each split offers one group of each size. The size 0 stands for giving nothing, which makes a move.
    offers = [
        {0: None} | {int(lengths[group]): int(group) for group in np.flatnonzero(places == place)}
        for place in range(len(sizes))
    ]
    trades = []
    for one, other in combinations(range(len(sizes)), 2):
        before = cost(one, 0) + cost(other, 0)
        for (given, first), (taken, second) in product(offers[one].items(), offers[other].items()):
            if (gain := before - cost(one, taken - given) - cost(other, given - taken)) > 1e-6 * before:
                moves = ((first, other), (second, one))
                trades.append((gain, {group: place for group, place in moves if group is not None}))
    return (moves for _, moves in sorted(trades, key=lambda trade: -trade[0]))
