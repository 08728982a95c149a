"""Provokes errors in the real libraries, so that their wording is never ours."""

import traceback

import numpy as np
import pytest
import torch
from PIL import Image
from torch.utils.data import DataLoader, Dataset

import inspector


def traceback_of(action):
    with pytest.raises(Exception, match=r"(?s).*") as caught:
        action()
    return "".join(traceback.format_exception(caught.value))


class Files(Dataset):
    def __init__(self, paths, load):
        self.paths, self.load = sorted(paths), load

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, position):
        return self.load(self.paths[position])


def epoch_error(paths, load, **options):
    """All files make one batch."""
    batches = iter(DataLoader(Files(paths, load), 64, **options))
    error = traceback_of(lambda: next(batches))
    list(batches)  # Or the workers would wait for a timeout.
    return error


def as_array(path):
    with Image.open(path) as image:
        return np.array(image)


def as_labels(path):
    return torch.as_tensor(as_array(path)).long()


def longs(*shape, value=0):
    return torch.full(shape, value)


def array(*shape, dtype="uint8"):
    return np.zeros(shape, dtype)


def assign(room, given):
    room[...] = given


def verdict(text):
    """The cause, with a question mark if the explanation calls it a guess."""
    explanation = inspector.explain(text)
    return f"{explanation.cause}?" if "This cause is a guess" in explanation.message else explanation.cause
