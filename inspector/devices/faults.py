"""This module tells the errors of a device from those of the user's data."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch.nn.functional import conv2d

from inspector.basics.advice import Advice, joined
from inspector.basics.errors import InspectorError, reason

# Only CUDA's caching allocator has an exception of its own. The others raise a plain RuntimeError.
_OUT_OF_MEMORY = (
    "out of memory",  # MPS, and CUDA's runtime
    "DefaultCPUAllocator",
    "std::bad_alloc",
    "Invalid buffer size",  # One tensor is larger than Metal allows.
    "_ALLOC_FAILED",  # cuBLAS and cuDNN
    "_ALLOCATION_FAILED",  # cuDNN 9
)
_PAST_A_LIMIT = (
    # cuDNN says these when it has no room for a workspace, or no kernel for so large a tensor.
    "unable to find an engine",
    "Unable to find a valid cuDNN algorithm",
    "CUDNN_STATUS_NOT_SUPPORTED",
    # Many kernels count elements in 32 bits.
    "canUse32BitIndexMath",
    "32-bit index math",
    "INT_MAX",
    "numeric_limits<int32_t>::max()",
    "invalid configuration argument",
)


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or _says(error, _OUT_OF_MEMORY)


def is_too_large(error: BaseException) -> bool:
    """Says whether a smaller batch is the cure, since either the memory or a kernel's limit was exceeded."""
    return is_out_of_memory(error) or _says(error, _PAST_A_LIMIT)


def _says(error: BaseException, phrases: tuple[str, ...]) -> bool:
    return isinstance(error, RuntimeError) and any(phrase in str(error) for phrase in phrases)


def require_convolutions(device: torch.device) -> None:
    """Raises if even a tiny convolution fails. A broken cuDNN uses the same words as for a batch that is too large."""
    try:
        conv2d(torch.ones(1, 3, 8, 8, device=device), torch.ones(4, 3, 3, 3, device=device)).cpu()
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise
        raise _device_fault(device, error) from error


@contextmanager
def explained_faults(device: torch.device) -> Iterator[None]:
    """Turns the errors that belong to no batch into messages."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if is_out_of_memory(error):
            raise InspectorError(
                f"The run on {device.type} ran out of memory: {_first_line(error)}. "
                "Free some, or use a smaller model, fewer classes or smaller images."
            ) from error
        raise _device_fault(device, error) from error


def _device_fault(device: torch.device, error: BaseException) -> InspectorError:
    message = f"Torch {torch.__version__} failed on {device.type}: {_first_line(error)}."
    if device.type == "cpu":
        return InspectorError(message)
    advice = Advice(" Run `doctor`, or use --device cpu.", otherwise=" Check the installation.")
    return InspectorError(joined(message, advice))


def _first_line(error: BaseException) -> str:
    """CUDA's errors go on with several lines of advice on debugging."""
    return reason(error).splitlines()[0].rstrip(". ")
