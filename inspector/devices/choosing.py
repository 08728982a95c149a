"""This module chooses the device, and moves tensors to it."""

import torch
from torch import Tensor

from inspector.basics.errors import InspectorError

CPU = torch.device("cpu")


def available_devices() -> list[str]:
    """Returns the devices that torch can use, starting with the fastest."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [name for name, is_present in present.items() if is_present]


def device_named(name: str) -> torch.device:
    available = available_devices()
    if name != "auto" and name not in available:
        raise InspectorError(f"Torch {torch.__version__} finds no {name} device here. Use {' or '.join(available)}.")
    return torch.device(available[0] if name == "auto" else name)


def fastest_dtype(device: torch.device) -> torch.dtype:
    """Returns the type to run a frozen model in. On a CPU without these instructions, bfloat16 is the slower one."""
    is_native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if is_native else torch.float32


def moved_to(device: torch.device, tensor: Tensor) -> Tensor:
    """Returns the tensor on the device. MPS has no float64, so there it becomes float32."""
    if device.type == "mps" and tensor.dtype == torch.float64:
        tensor = tensor.float()
    return tensor.to(device, non_blocking=device.type == "cuda")
