"""This module chooses the device, and measures its memory."""

import sys
from collections.abc import Callable

import torch

from inspector.basics.errors import InspectorError

_MOST_TRIED = 4096
# Only CUDA's caching allocator has an exception of its own. The others raise a plain RuntimeError.
_OUT_OF_MEMORY = (
    "out of memory",  # MPS, and CUDA's runtime
    "DefaultCPUAllocator",
    "std::bad_alloc",
    "Invalid buffer size",  # One tensor that is larger than Metal allows
    "_ALLOC_FAILED",  # cuBLAS and cuDNN
    "_ALLOCATION_FAILED",  # cuDNN 9
)


def available_devices() -> list[str]:
    """Returns the devices that torch can use, starting with the fastest."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [name for name, is_present in present.items() if is_present]


def device_named(name: str) -> torch.device:
    available = available_devices()
    if name != "auto" and name not in available:
        raise InspectorError(f"Torch {torch.__version__} finds no {name} device here. Use {' or '.join(available)}.")
    return torch.device(available[0] if name == "auto" else name)


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError | torch.cuda.OutOfMemoryError):
        return True
    return isinstance(error, RuntimeError) and any(words in str(error) for words in _OUT_OF_MEMORY)


def reset_peak(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)


def peak_bytes(device: torch.device) -> int | None:
    """Returns the peak memory of the tensors on CUDA, and of the whole process since its start on the CPU."""
    if device.type == "cuda":
        torch.cuda.synchronize(device)
        return torch.cuda.max_memory_allocated(device)
    if device.type == "mps":
        return torch.mps.driver_allocated_memory()
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def largest_batch_that_fits(fits: Callable[[int], bool]) -> int:
    """Doubles the size until it fails, then bisects. It starts at 2, since a batch of 1 may fail for other reasons."""
    low, high = 0, 2
    while high <= _MOST_TRIED and fits(high):
        low, high = high, 2 * high
    while high - low > 1 and low < _MOST_TRIED:
        middle = (low + high) // 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low
