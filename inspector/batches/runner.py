"""This module runs batches in the torch process."""

import threading
from dataclasses import replace
from typing import Any

from inspector.batches.loader import Batch
from inspector.batches.outcome import Outcome
from inspector.batches.own_dataset import OwnDatasetRun
from inspector.batches.protocol import BatchPictures, OwnDatasetRequest, Request, RunRequest, WarmUp
from inspector.batches.setup import Setup
from inspector.work import Work
from inspector.work.torch_process import TorchProcess


class Runner:
    def __init__(self) -> None:
        self._torch = TorchProcess("a smaller batch or the CPU")
        self._lock = threading.Lock()

    def warm_up(self, work: Work) -> None:
        """Starts the child and lets it import its libraries, so that the first pictures need not wait for that."""
        self._ask(WarmUp(), work)

    def run(self, setup: Setup, device: str, work: Work) -> Outcome:
        return self._ask(replace(RunRequest.of(setup, setup.epoch, device), workers=work.workers), work)

    def pictures(self, setup: Setup, batch: Batch, device: str, work: Work) -> BatchPictures:
        return self._ask(replace(RunRequest.of(setup, (batch,), device), pictures_only=True), work)

    def run_own_dataset(self, request: OwnDatasetRequest, work: Work) -> OwnDatasetRun:
        return self._ask(request, work)

    def close(self) -> None:
        self._torch.close()

    def _ask(self, request: Request, work: Work) -> Any:
        with self._lock:
            try:
                answer = self._torch.call("inspector.batches.run.answering:answer", request, work)
            except BaseException:  # A cancelled epoch could run for hours, and the user's own code forever.
                self.close()
                raise
            # A fault of the device that cut a search short can leave the process unusable.
            if isinstance(answer, Outcome) and answer.larger_may_fit:
                self.close()
            return answer
