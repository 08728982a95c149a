"""This module computes the probability that a shuffled loader puts different shapes into one batch."""

import math
from collections.abc import Collection


def batch_mixes(counts: Collection[int], batch_size: int) -> float:
    """Returns the probability that one random batch mixes groups of these sizes."""
    total = sum(counts)
    size = min(batch_size, total)
    return 1 - sum(
        math.prod((count - drawn) / (total - drawn) for drawn in range(size)) for count in counts if count >= size
    )


def epoch_mixes(counts: Collection[int], batch_size: int, drop_last: bool) -> float:
    """Returns the probability that some batch of a shuffled epoch mixes groups of these sizes."""
    rests = [count % batch_size for count in counts]
    if sum(rests) >= batch_size or (not drop_last and sum(map(bool, rests)) > 1):
        return 1.0
    pure = _log_orders([count // batch_size for count in counts]) + _log_orders(rests)
    return max(0.0, 1 - math.exp(pure - _log_orders(counts)))


def _log_orders(counts: Collection[int]) -> float:
    return math.lgamma(sum(counts) + 1) - sum(math.lgamma(count + 1) for count in counts)
