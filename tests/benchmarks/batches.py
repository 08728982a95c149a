"""Checks and measures the real run on the best device that there is. It needs no Qt.

`python -m tests.benchmarks.batches` runs the device's tests, times an epoch, and checks the figures on memory.
It prints tables for the docs, and exits with 1 if a check fails.
"""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import traceback
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
import torchvision
from PIL import Image

import inspector
from inspector.batches.predicting.predictor import predict
from inspector.batches.protocol import RunRequest
from inspector.batches.run.epoch import run_epoch
from inspector.devices import device_named
from inspector.work import available_cores
from tests.batches.truth import Pairs
from tests.benchmarks.memory import check_memory
from tests.benchmarks.timing import spelled, street_scenes

CODE = "Resize((224, 741)), RandomHorizontalFlip(), ToTensor(), Normalize((0.5, 0.5, 0.5), (0.2, 0.2, 0.2))"
ALBUMENTATIONS = """
import albumentations as A
from albumentations.pytorch import ToTensorV2

train = A.Compose([
    A.SmallestMaxSize(max_size=320),
    A.RandomCrop(height=256, width=512),
    A.HorizontalFlip(p=0.5),
    A.OneOf([A.GaussianBlur(), A.MotionBlur(), A.GaussNoise()], p=0.3),
    A.OneOf([A.RandomBrightnessContrast(), A.HueSaturationValue()], p=0.5),
    A.Normalize(),
    ToTensorV2(),
])
"""


class Verdicts:
    """Collects what failed and what was skipped, so that one fault does not cost the other measurements."""

    def __init__(self):
        self.failed, self.skipped = [], []

    def expect(self, holds, otherwise):
        if not holds:
            self.failed.append(otherwise)

    def attempt(self, name, work):
        try:
            work(self)
        except Exception as error:
            traceback.print_exc()
            self.failed.append(f"{name} raised {error!r}.")


class Augmented(torch.utils.data.Dataset):
    def __init__(self, files):
        exec(ALBUMENTATIONS, script := {})
        self.files, self.transform = files, script["train"]

    def __len__(self):
        return len(self.files)

    def __getitem__(self, position):
        image, mask = (np.array(Image.open(path)) for path in self.files[position])
        sample = self.transform(image=image, mask=mask)
        return sample["image"], sample["mask"].long()


def median_seconds(work, rounds):
    """The median time, and the result of a first round that is not timed."""
    result, times = work(), []
    for _ in range(rounds):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times), result


def index_masks(scratch):
    """The street scenes, exported once so that a plain loader needs no color mapping."""
    name, images, masks = street_scenes(scratch)
    exported = inspector.export(inspector.open(images, masks=masks), scratch / "out", palette="cityscapes")
    return name, inspector.open(exported.out)


def plain_epoch(dataset, device):
    """Returns the shapes of the samples."""
    shapes = set()
    for images, targets in torch.utils.data.DataLoader(dataset, 8, num_workers=available_cores()):
        images, targets = images.to(device), targets.to(device)
        logits = torch.zeros(len(images), 19, *images.shape[2:], device=device)
        torch.nn.functional.cross_entropy(logits, targets, ignore_index=255).item()
        shapes.add((tuple(images.shape[1:]), tuple(targets.shape[1:])))
    return shapes


def time_pipeline(library, data, code, dataset, device, verdicts):
    """Prints a row for each way through an epoch. Without a `dataset`, there is nothing to compare with."""
    setup = inspector.simulate(data, code).setup
    request = replace(RunRequest.of(setup, setup.epoch, device.type), workers=available_cores())
    ways = {
        "The real run": (lambda: run_epoch(request, lambda *_: None), 3),
        "The prediction": (lambda: predict(replace(setup)), 21),
    }
    plain, shapes = median_seconds(lambda: plain_epoch(dataset, device), 3) if dataset else (None, None)
    if plain:
        print(f"| {library} | A plain DataLoader | {spelled(plain)} | |")
    for way, (work, rounds) in ways.items():
        seconds, outcome = median_seconds(work, rounds)
        ratio = f"{plain / seconds:,.{0 if plain > 100 * seconds else 2}f} times as fast" if plain else ""
        print(f"| {library} | {way} | {spelled(seconds)} | {ratio} |")
        agrees = not outcome.stops and shapes in (None, set(outcome.shapes.values()))
        verdicts.expect(agrees, f"{way} of {library}'s steps has a failing batch, or other shapes than the DataLoader.")


def time_epochs(scratch, device, verdicts):
    name, data = index_masks(scratch)
    files = [sample.files for sample in data.samples]
    print(f"\nOne epoch of {name}: {data.summary}.\n")
    print("| Steps | Way | Time | Against the DataLoader |\n|---|---|---|---|")
    time_pipeline("torchvision", data, CODE, Pairs(files, CODE), device, verdicts)
    augmented = Augmented(files) if find_spec("albumentations") else None
    if not augmented:
        verdicts.skipped.append("The DataLoader with Albumentations, which is not installed.")
    time_pipeline("Albumentations", data, ALBUMENTATIONS, augmented, device, verdicts)


def run_device_tests(verdicts):
    command = [sys.executable, "-m", "pytest", "-q", "-rf", "-p", "no:pytest-qt", "tests/batches/test_run.py"]
    status = subprocess.call(command, cwd=Path(__file__).parents[2])
    verdicts.expect(status == 0, "The device's tests fail.")


def machine(device):
    versions = f"Python {platform.python_version()}, torch {torch.__version__}, torchvision {torchvision.__version__}"
    host = f"{platform.system()} on {platform.machine()} with {available_cores()} cores"
    if device.type != "cuda":
        return f"{device.type.upper()}; {host}; {versions}."
    card = torch.cuda.get_device_properties(0)
    libraries = f"CUDA {torch.version.cuda}, cuDNN {torch.backends.cudnn.version()}"
    return f"{card.name} with {card.total_memory / 2**30:.0f} GiB; {host}; {versions}, {libraries}."


def main(scratch):
    verdicts, device = Verdicts(), device_named("auto")
    verdicts.attempt("The device's tests", run_device_tests)
    print(f"\n{machine(device)}")
    if device.type == "cpu":
        verdicts.skipped.append("The tests and times on CUDA and MPS, since torch finds neither.")
    verdicts.attempt("The timing", partial(time_epochs, scratch, device))
    check_memory(scratch, device, verdicts)
    print("", *(f"Skipped: {line}" for line in verdicts.skipped), sep="\n")
    print("\n".join(f"FAILED: {line}" for line in verdicts.failed) or "All checks that ran have passed.")
    return 1 if verdicts.failed else 0


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"INSPECTOR_HOME": folder, "NO_ALBUMENTATIONS_UPDATE": "1"}
        sys.exit(main(Path(folder)))
