"""This module runs batches in a child process, which stays alive between runs.

Torch takes seconds to import, a CUDA assertion poisons its process, and some bad inputs crash it outright.
"""

import pickle
import queue
import tempfile
import threading
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

from inspector.basics.errors import InspectorError
from inspector.batches.loader import Batch
from inspector.batches.outcome import Outcome
from inspector.batches.own_dataset import OwnDatasetRun
from inspector.batches.protocol import BatchPictures, OwnDatasetRequest, Request, RunRequest, Tick, WarmUp
from inspector.batches.setup import Setup
from inspector.work import Work
from inspector.work.children import start_child

_POLL_SECONDS = 0.1
_KILLED = -9


class Runner:
    def __init__(self) -> None:
        self._child: _Child | None = None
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
        if child := self._child:
            self._child = None
            child.stop()

    def _ask(self, request: Request, work: Work) -> Any:
        with self._lock:
            self._child = self._child or _Child()
            try:
                answer = self._child.ask(request, work)
            except BaseException:
                self.close()
                raise
            # A fault of the device, which may also have cut a search short, can leave the process unusable.
            if isinstance(answer, InspectorError) or (isinstance(answer, Outcome) and answer.larger_may_fit):
                self.close()
        if isinstance(answer, InspectorError):
            raise answer
        return answer


class _Child:
    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        self._process = start_child("inspector.batches.run.server", self._log)
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True)
        self._listener.start()

    def ask(self, request: Request, work: Work) -> Any:
        assert self._process.stdin
        with suppress(OSError):  # If the child has died, its output ends, which is reported below.
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
        task, tick = "Starting torch", Tick(0, 0)
        while True:
            work.report(task, tick.done, tick.total)
            try:
                answer = self._answers.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if answer is None:
                raise InspectorError(self._crash_message(tick))
            if not isinstance(answer, Tick):
                return answer
            task, tick = "Running batches", answer

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._listener.join()
        for file in (self._process.stdin, self._process.stdout, self._log):
            with suppress(OSError):
                if file:
                    file.close()

    def _listen(self, output: IO[bytes]) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._answers.put(pickle.load(output))
        self._answers.put(None)

    def _crash_message(self, tick: Tick) -> str:
        status = self._process.wait()
        last_line = ""
        with suppress(ValueError, IndexError):
            self._log.seek(0)
            last_line = f" It said: {self._log.read().decode(errors='replace').strip().splitlines()[-1]}"
        when = f"after {tick.done} of {tick.total} batches" if tick.total else "while starting"
        if status == _KILLED:
            advice = "The system kills a process like this when memory runs out. Try a smaller batch or smaller images."
        else:
            advice = "Check that torch and torchvision import, or try a smaller batch or the CPU."
        return f"The torch process ended {when}, with status {status}.{last_line} {advice}"
