"""This module measures the memory of a run."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import torch


class Gauge:
    """A gauge measures from its creation on. Only CUDA can tell the training step's peak from the whole run's."""

    training_peak: int | None = None

    @contextmanager
    def training(self) -> Iterator[None]:
        """Marks a training step, during which the simulator holds no tensors of its own."""
        yield

    def peak(self) -> int | None:
        """Waits for the device, and returns the peak in bytes."""
        raise NotImplementedError

    def empty_cache(self) -> None:
        pass


class ProcessGauge(Gauge):
    """Measures the resident memory of the whole process."""

    def __init__(self) -> None:
        with suppress(OSError):  # The process serves many runs. This makes Linux forget the earlier peaks.
            Path("/proc/self/clear_refs").write_text("5")

    def peak(self) -> int | None:
        if sys.platform == "darwin":
            import resource

            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        with suppress(OSError):  # Linux's ru_maxrss would not do, since a child inherits its parent's.
            if match := re.search(rb"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_bytes()):
                return int(match[1]) * 1024
        return None


class CudaGauge(Gauge):
    """Measures the tensors on the card."""

    def __init__(self) -> None:
        self._earlier_peak = 0
        torch.cuda.reset_peak_memory_stats()

    @contextmanager
    def training(self) -> Iterator[None]:
        self._earlier_peak = max(self._earlier_peak, torch.cuda.max_memory_allocated())
        torch.cuda.reset_peak_memory_stats()
        try:
            yield
        finally:
            self.training_peak = max(self.training_peak or 0, torch.cuda.max_memory_allocated())

    def peak(self) -> int:
        torch.cuda.synchronize()
        return max(self._earlier_peak, torch.cuda.max_memory_allocated())

    def empty_cache(self) -> None:
        torch.cuda.empty_cache()


class MpsGauge(Gauge):
    """Measures what Metal has given to torch. That includes the cache, and so is close to a peak."""

    def __init__(self) -> None:
        self._earlier_peak = 0
        torch.mps.empty_cache()

    def peak(self) -> int:
        torch.mps.synchronize()
        return max(self._earlier_peak, torch.mps.driver_allocated_memory())

    def empty_cache(self) -> None:
        self._earlier_peak = self.peak()
        torch.mps.empty_cache()


def gauge_for(device: torch.device) -> Gauge:
    return {"cuda": CudaGauge, "mps": MpsGauge}.get(device.type, ProcessGauge)()
