"""A stand-in for a CUDA card, and a plain training loop that shares no code with the product."""

import gc
import weakref
from contextlib import ExitStack, contextmanager
from unittest import mock

import torch
import torchvision
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from inspector.batches.run.gauges import CudaGauge


class Card(TorchDispatchMode):
    """Counts the bytes of the CPU's live tensors, and raises when there are too many.

    It knows nothing of cuDNN's workspaces, nor of fragmentation. One that `spills` raises only at torch's own cap.
    """

    def __init__(self, size, spills=False, fault=None):
        super().__init__()
        self.size, self.spills, self.fault = size, spills, fault
        self.used = self.peak = 0
        self.fraction = 1.0

    def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
        if self.fault:
            self.fault(operator.overloadpacket.__name__, arguments)
        result = operator(*arguments, **keywords or {})
        given = _storages((arguments, keywords))
        for address, storage in _storages(result).items():
            if address not in given:
                self.used += storage.nbytes()
                weakref.finalize(storage, self._free, storage.nbytes())
        if self.used > self.size * self.fraction and not (self.spills and self.fraction == 1):
            raise torch.OutOfMemoryError("CUDA out of memory.")
        self.peak = max(self.peak, self.used)
        return result

    def _free(self, size):
        self.used -= size

    @contextmanager
    def installed(self):
        """Makes a run on the CPU measure and search as it does on CUDA."""
        functions = {
            "reset_peak_memory_stats": lambda: setattr(self, "peak", self.used),
            "max_memory_allocated": lambda: self.peak,
            "memory_reserved": lambda: self.used,
            "mem_get_info": lambda: (max(0, self.size - self.used), self.size),
            "get_per_process_memory_fraction": lambda: self.fraction,
            "set_per_process_memory_fraction": lambda fraction: setattr(self, "fraction", fraction),
            "synchronize": lambda: None,
        }
        with ExitStack() as stack:
            stack.enter_context(mock.patch.multiple(torch.cuda, create=True, **functions))
            stack.enter_context(mock.patch("inspector.batches.run.epoch.gauge_for", side_effect=lambda _: CudaGauge()))
            yield stack.enter_context(self)


def _storages(values):
    storages = (value.untyped_storage() for value in tree_leaves(values) if isinstance(value, torch.Tensor))
    return {storage._cdata: storage for storage in storages}


def free_tensors():
    gc.collect()
    torch.cuda.empty_cache()


def plain_peak(name, classes, count, size, device):
    """The peak bytes of two steps of an ordinary training loop, or None if it fails or overflows the card."""
    free_tensors()
    torch.cuda.reset_peak_memory_stats()
    try:
        _train(name, classes, count, size, device)
        torch.cuda.synchronize()
        peak = torch.cuda.max_memory_allocated()
    except RuntimeError:
        peak = None
    free_tensors()
    return peak if peak and peak <= torch.cuda.mem_get_info()[1] else None


def _train(name, classes, count, size, device):
    segments = name in torchvision.models.list_models(torchvision.models.segmentation)
    options = {"weights_backbone": None} if segments else {}
    model = torchvision.models.get_model(name, num_classes=classes, **options).to(device)
    optimizer = torch.optim.AdamW(model.parameters())
    images = torch.rand(count, 3, *size, device=device)
    targets = torch.randint(classes, (count, *size) if segments else (count,), device=device)
    for _ in range(2):
        torch.nn.functional.cross_entropy(model(images)["out"] if segments else model(images), targets).backward()
        optimizer.step()
        optimizer.zero_grad()
