"""This module searches for the largest batch that a CUDA card holds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import torch

# Another process will fragment its memory differently, so the answer must not depend on the last bytes.
_USED_SHARE = 0.97


@dataclass(frozen=True)
class Capacity:
    largest_batch: int | None
    larger_may_fit: bool
    """The search ended before any size had proved too large."""


def largest_batch_that_fits(fits: Callable[[int], bool | None], most: int) -> Capacity:
    """Doubles the size until it fails, then bisects. `fits` ends the search with None if it cannot tell.

    It starts at 2, since a batch of 1 may fail for other reasons.
    """
    fitting, failing = 0, None
    while fitting < (most if failing is None else failing - 1):
        size = min(max(2, 2 * fitting), most) if failing is None else (fitting + failing) // 2
        answer = fits(size)
        if answer is None:
            return Capacity(fitting or None, larger_may_fit=True)
        fitting, failing = (size, failing) if answer else (fitting, size)
    return Capacity(fitting or None, True) if failing is None else Capacity(fitting, False)


@contextmanager
def held_to_free_memory() -> Iterator[int]:
    """Makes torch raise once the card is full, and gives the card's size in bytes.

    Left alone, the drivers of Windows and WSL go on in system memory, so that far too large a batch would seem to fit.
    """
    torch.cuda.empty_cache()
    free, total = torch.cuda.mem_get_info()
    allowed = getattr(torch.cuda, "get_per_process_memory_fraction", lambda: 1.0)()  # Older versions cannot say.
    torch.cuda.set_per_process_memory_fraction(
        min(allowed, _USED_SHARE * (free + torch.cuda.memory_reserved()) / total)
    )
    try:
        yield total
    finally:
        with suppress(RuntimeError):  # After a fault, every call to CUDA raises.
            torch.cuda.set_per_process_memory_fraction(allowed)
            torch.cuda.empty_cache()
