"""This module blurs small pictures. SciPy does too, but takes longer to import than a small dataset takes to check."""

from functools import lru_cache

import numpy as np

from inspector.basics.values import Array


def blurred(planes: Array, sigma: float) -> Array:
    """Blurs the last two axes with a Gaussian."""
    return _gaussian(planes.shape[-2], sigma) @ planes @ _gaussian(planes.shape[-1], sigma).T


@lru_cache(maxsize=64)
def _gaussian(length: int, sigma: float) -> Array:
    weights = np.exp(-0.5 * (np.subtract.outer(np.arange(length), np.arange(length)) / sigma) ** 2)
    weights[weights < 1e-6] = 0  # Denormal numbers are slow.
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
