"""This package holds all that differs between the CPU, CUDA and MPS. Only the torch process imports it."""

from inspector.devices.choosing import CPU, available_devices, device_named, fastest_dtype, moved_to
from inspector.devices.faults import is_out_of_memory, is_too_large

__all__ = ["CPU", "available_devices", "device_named", "fastest_dtype", "is_out_of_memory", "is_too_large", "moved_to"]
