"""This module trains the heads. They are so small that the CPU takes seconds, and gives the same ones every time."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from inspector.basics.values import Array
from inspector.reviewing.heads import FOLDS, Heads, Lesson, inputs_of
from inspector.work import Progress

_ROWS_FOR_WHITENING = 20_000
_MOST_DIMENSIONS, _ROWS_PER_DIMENSION = 160, 6
_HIDDEN = 128
_STEPS, _BATCH = 200, 1024
_RATE = 0.01
_LEAST_DECAY, _DECAY_TIMES_ROWS, _MOST_DECAY = 0.001, 12, 0.04
"""With few rows, a head would learn their wrong labels by heart unless its weights decay faster."""
_RARITY_POWER = 0.3


@dataclass(frozen=True)
class _Table:
    """The table has a row for each patch of each lesson."""

    inputs: Tensor
    targets: Tensor
    folds: Tensor
    class_weights: Tensor
    """The last weight is 0, and is that of ignored points."""


def train(request: tuple[Sequence[Lesson], int, int], progress: Progress) -> Heads:
    lessons, classes, workers = request
    torch.set_num_threads(1)
    torch.manual_seed(0)
    mean, whitening = _whitening(lessons)
    with ThreadPoolExecutor(workers) as pool:
        inputs = pool.map(lambda lesson: inputs_of(lesson.features, mean, whitening), lessons)
        table = _table(lessons, np.concatenate(list(inputs)), classes)
        networks = [_network(table.inputs.shape[1], table.targets.shape[1] * classes) for _ in range(FOLDS)]
        confusions = list(pool.map(_train_fold, networks, [table] * FOLDS, range(FOLDS)))
    weights = (torch.stack(own).detach().numpy() for own in zip(*(one.parameters() for one in networks), strict=True))
    return Heads(mean, whitening, *weights, np.sum(confusions, axis=0))  # type: ignore[call-arg]


def _network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, outputs))


def _whitening(lessons: Sequence[Lesson]) -> tuple[Array, Array]:
    """Returns the mean, and the matrix to the leading principal components of the standardized features."""
    step = max(1, sum(len(lesson.targets) for lesson in lessons) // _ROWS_FOR_WHITENING)
    rows = np.concatenate([own.features.patches.reshape(len(own.targets), -1)[::step].copy() for own in lessons])
    mean, deviation = rows.mean(axis=0), rows.std(axis=0) + 1e-4
    standard = (rows - mean) / deviation
    variances, axes = np.linalg.eigh(standard.T @ standard / len(rows))
    # With nearly as many dimensions as rows, all rows would be equally far apart.
    leading = slice(None, -1 - min(_MOST_DIMENSIONS, max(2, len(rows) // _ROWS_PER_DIMENSION)), -1)
    return mean, (axes[:, leading] / np.sqrt(variances[leading].clip(0) + 0.01) / deviation[:, None]).astype(np.float32)


def _table(lessons: Sequence[Lesson], inputs: Array, classes: int) -> _Table:
    targets = np.concatenate([lesson.targets for lesson in lessons])
    folds = np.concatenate([np.full(len(lesson.targets), lesson.fold) for lesson in lessons])
    counts = np.bincount(targets[targets >= 0], minlength=classes).clip(1)
    weights = counts**-_RARITY_POWER
    weights = np.append(weights / np.average(weights, weights=counts), 0).astype(np.float32)
    return _Table(*map(torch.from_numpy, (inputs, targets, folds, weights)))


def _train_fold(network: nn.Module, table: _Table, fold: int) -> Array:
    """Trains the network on the other folds, and returns its confusion on this one."""
    rows, cells = (table.folds != fold).nonzero()[:, 0], table.targets.shape[1]
    decay = min(max(_LEAST_DECAY, _DECAY_TIMES_ROWS / len(rows)), _MOST_DECAY)
    optimizer = torch.optim.Adam(network.parameters(), _RATE, weight_decay=decay)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, _STEPS)
    generator = torch.Generator().manual_seed(fold)
    for _ in range(_STEPS):
        batch = rows[torch.randint(len(rows), (_BATCH,), generator=generator)]
        targets = table.targets.index_select(0, batch).long()
        logarithms = network(table.inputs.index_select(0, batch)).view(_BATCH, cells, -1).log_softmax(-1)
        loss = -(logarithms.gather(2, targets.clamp(min=0)) * table.class_weights[targets]).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return _confusion(network, table, fold)


@torch.inference_mode()
def _confusion(network: nn.Module, table: _Table, fold: int) -> Array:
    classes, targets = len(table.class_weights) - 1, table.targets[table.folds == fold].long()
    predicted = network(table.inputs[table.folds == fold]).view(*targets.shape[:2], classes).argmax(-1, keepdim=True)
    pairs = (targets * classes + predicted)[targets >= 0]
    return pairs.bincount(minlength=classes**2).view(classes, classes).numpy()
