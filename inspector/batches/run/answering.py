"""This module answers the runner's requests, in the child process."""

from functools import partial

from inspector.batches.protocol import OwnDatasetRequest, Request, WarmUp
from inspector.batches.run import epoch, opencv, own_dataset, pictures
from inspector.batches.steps.albumentations import has_albumentations
from inspector.devices import device_named
from inspector.devices.faults import explained_faults
from inspector.work import Progress


def answer(request: Request, progress: Progress) -> object:
    if isinstance(request, WarmUp):
        if has_albumentations():
            opencv.albumentations()
        return request
    report = partial(progress, "Running batches")
    with explained_faults(device_named(request.device)):
        if isinstance(request, OwnDatasetRequest):
            return own_dataset.run_own_dataset(request, report)
        return pictures.pictures_of(request) if request.pictures_only else epoch.run_epoch(request, report)
