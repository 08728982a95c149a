"""Sets the prediction and the real run beside a plain DataLoader with CPU transforms. It needs no Qt.

`python -m tests.benchmarks.batches` runs it, on the best device that there is.
"""

import os
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import torch

import inspector
from inspector.batches.predicting.predictor import predict
from inspector.batches.protocol import RunRequest
from inspector.batches.run.devices import device_named
from inspector.batches.run.epoch import run_epoch
from inspector.demo import write_demo
from inspector.work import available_cores
from tests.batches.truth import Pairs

CODE = "Resize((224, 741)), RandomHorizontalFlip(), ToTensor(), Normalize((0.5, 0.5, 0.5), (0.2, 0.2, 0.2))"


def median_seconds(work, rounds):
    work()
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def index_masks(scratch):
    """KITTI or the demo, exported once so that a plain loader needs no color mapping."""
    kitti = Path(os.environ.get("INSPECTOR_TEST_DATA", "nowhere")) / "kitti"
    return inspector.open(
        inspector.export(
            kitti if kitti.is_dir() else write_demo(scratch / "demo"), scratch / "out", palette="cityscapes"
        ).out
    )


def plain_epoch(data, workers, device):
    for images, targets in torch.utils.data.DataLoader(
        Pairs([s.files for s in data.samples], CODE), 8, num_workers=workers
    ):
        images, targets = images.to(device), targets.to(device)
        logits = torch.zeros(len(images), 19, *images.shape[2:], device=device)
        torch.nn.functional.cross_entropy(logits, targets, ignore_index=255).item()


def main(scratch):
    data, device, workers = index_masks(scratch), device_named("auto"), available_cores()
    setup = inspector.simulate(data, CODE).setup
    request = replace(RunRequest.of(setup, setup.epoch, device.type), workers=workers)
    plain = median_seconds(lambda: plain_epoch(data, workers, device), 3)
    run = median_seconds(lambda: run_epoch(request, lambda *_: None), 3)
    predicted = median_seconds(lambda: predict(replace(setup)), 21)
    name = torch.cuda.get_device_name() if device.type == "cuda" else device.type
    print(f"{data.summary} on {name}, with {workers} workers.\n")
    print("| One epoch | Time | Against the DataLoader |\n|---|---|---|")
    print(f"| A plain DataLoader | {plain:.2f} s | |")
    print(f"| The real run | {run:.2f} s | {plain / run:.2f} times as fast |")
    print(f"| The prediction | {predicted * 1000:.1f} ms | {plain / predicted:,.0f} times as fast |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["INSPECTOR_HOME"] = folder
        main(Path(folder))
