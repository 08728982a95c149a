"""An IoU in plain NumPy, and scenes to predict. Nothing here uses the product."""

import numpy as np
import pytest
from PIL import Image

from tests.files import save

VOID = -1


def blocks(seed, classes, size=(24, 36), cell=6):
    grid = np.random.default_rng(seed).integers(0, classes, (size[0] // cell, size[1] // cell))
    return np.kron(grid, np.ones((cell, cell), int)).astype(np.uint8)


def blurred(labels):
    """A good prediction, whose borders are one pixel off."""
    return np.roll(labels, 1, axis=1)


def scaled(indices, size):
    return np.asarray(Image.fromarray(indices.astype(np.int32)).resize(size[::-1], Image.Resampling.NEAREST))


def write_predictions(folder, pictures, pattern="{}.png"):
    for name, picture in pictures.items():
        save(folder / pattern.format(name), picture)
    return folder


def ious(labels, predicted, classes):
    counted = labels != VOID
    unions = [np.sum(((labels == index) | (predicted == index)) & counted) for index in classes]
    shared = [np.sum((labels == index) & (predicted == index)) for index in classes]
    return [both / union if union else None for both, union in zip(shared, unions, strict=True)]


def mean(scores):
    present = [score for score in scores if score is not None]
    return np.mean(present) if present else None


def assert_equals_truth(result, labels, predicted):
    """Both map a sample's name to its class indices, with VOID for no class."""
    classes = [own.index for own in result.classes]
    pairs = {name: (labels[name], scaled(own, labels[name].shape)) for name, own in predicted.items()}
    first, second = (np.concatenate([pair[side].ravel() for pair in pairs.values()]) for side in (0, 1))
    assert [own.iou for own in result.classes] == pytest.approx(ious(first, second, classes))
    assert result.mean_iou == pytest.approx(mean(ious(first, second, classes)))
    assert result.pixel_accuracy == pytest.approx(mean((first == second)[first != VOID]))
    assert result.confusion.tolist() == [[np.sum((first == a) & (second == b)) for b in classes] for a in classes]
    by_sample = {name: mean(ious(*pair, classes)) for name, pair in pairs.items()}
    assert {own.sample.name: own.iou for own in result.samples} == pytest.approx(by_sample)
    order = [2 if own.iou is None else own.iou for own in result.samples]
    assert order == sorted(order)
