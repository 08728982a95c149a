"""Shares groups of samples out among the splits, so that each gets its share of every class."""

import random

import numpy as np

from inspector.values import Array


def allot(groups: list[list[int]], samples: Array, classes: Array, shares: Array, seed: int) -> Array:
    """Large groups and those with rare classes go first, each to the split that lacks most of what it brings."""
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
    draw = random.Random(seed)  # It blurs the order, or groups that all differ in size would leave it no say.
    order = np.argsort(-(weight * [draw.uniform(0.25, 1) for _ in groups] + is_large), kind="stable").tolist()

    waiting = np.bincount(kinds, minlength=len(totals))
    held, sizes = np.zeros((len(shares), len(totals))), np.zeros(len(shares))
    places = np.empty(len(groups), np.intp)
    for done, number in enumerate(order):
        own, size = slice(bounds[number], bounds[number + 1]), len(groups[number]) / count
        # How full each split would be halfway through taking the group, as Sainte-Laguë allots seats.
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
        place = places[number] = open_places[fullness[open_places].argmin()]
        sizes[place] += size
        held[place, kinds[own]] += brought[own]
    return places[group_of]
