"""This is the child process. It answers requests until its input closes."""

import os
import pickle
import signal
import sys
from collections.abc import Callable

from inspector.basics.errors import InspectorError
from inspector.batches.protocol import OwnDatasetRequest, Request, Tick, WarmUp
from inspector.batches.steps.albumentations import has_albumentations


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever libraries and the user's code read or print must not mix with these messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)

    def send(answer: object) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    while True:
        try:
            request = pickle.load(requests)
        except EOFError:
            return
        try:
            send(_answer(request, lambda done, total: send(Tick(done, total))))
        except InspectorError as error:
            send(InspectorError(str(error)))


def _answer(request: Request, report: Callable[[int, int], None]) -> object:
    # Torch is imported after the first request is read, so that the parent never waits on a full pipe.
    from inspector.batches.run import epoch, opencv, own_dataset, pictures
    from inspector.batches.run.devices import device_named
    from inspector.batches.run.devices.faults import explained_faults

    if isinstance(request, WarmUp):
        if has_albumentations():
            opencv.albumentations()
        return request
    with explained_faults(device_named(request.device)):
        if isinstance(request, OwnDatasetRequest):
            return own_dataset.run_own_dataset(request, report)
        return pictures.pictures_of(request) if request.pictures_only else epoch.run_epoch(request, report)
