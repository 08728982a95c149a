"""Runs functions that need torch in a child process, which stays alive between calls.

Torch takes seconds to import, a CUDA assertion poisons its process, and some bad inputs crash it outright.
"""

import os
import pickle
import pkgutil
import queue
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from inspector.basics.errors import InspectorError
from inspector.work.children import start_child
from inspector.work.scheduling import Work

_POLL_SECONDS = 0.1
_KILLED = -9


@dataclass(frozen=True)
class _Tick:
    task: str
    done: int = 0
    total: int = 0


_STARTING = _Tick("Starting torch")


class ProcessEnded(InspectorError):
    """The process crashed or was killed. The next call starts another."""


class TorchProcess:
    """Calls take turns, so a client that must not wait for another has a process of its own."""

    def __init__(self, lighter: str = "fewer workers") -> None:
        """After a crash, the user is advised to try what `lighter` names."""
        self._lighter = lighter
        self._child: _Child | None = None
        self._lock = threading.Lock()

    def call(self, function: str, request: object, work: Work) -> Any:
        """Returns `function(request, progress)`. It is named as `module:name`, so that only the child imports it.

        A cancelled call runs to its end, and its answer is dropped. To end it at once, close the process.
        """
        with self._lock:
            if self._child and not self._child.has_settled(work):
                self.close()
            child = self._child = self._child or _Child(self._lighter)
            try:
                child.send(function, request)
                return child.next_answer(work)
            except _Failure as failure:  # A fault of the device can leave the process unusable.
                self.close()
                raise (ProcessEnded if isinstance(failure, _Crash) else InspectorError)(*failure.args) from None

    def warm_up(self, function: str, request: object) -> None:
        """Starts the process with a call that nobody waits for, unless it runs already."""
        with self._lock:
            if self._child is None:
                self._child = _Child(self._lighter)
                self._child.send(function, request)

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.stop()


class _Failure(Exception):
    pass


class _Crash(_Failure):
    pass


class _Child:
    def __init__(self, lighter: str) -> None:
        self._lighter = lighter
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        self._process = start_child(__name__, self._log)
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._is_busy = False
        self._listener = threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True)
        self._listener.start()

    def has_settled(self, work: Work) -> bool:
        """Waits for a call that was left behind, and says whether that ended well."""
        with suppress(_Failure):
            if self._is_busy:
                self.next_answer(work)
        return not self._is_busy

    def send(self, function: str, request: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # If the child has died, its output ends, which is reported below.
            pickle.dump((function, request), self._process.stdin)
            self._process.stdin.flush()
        self._is_busy = True

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._listener.join()
        for file in (self._process.stdin, self._process.stdout, self._log):
            with suppress(OSError):
                if file:
                    file.close()

    def next_answer(self, work: Work) -> Any:
        tick = _STARTING
        while True:
            work.report(tick.task, tick.done, tick.total)
            try:
                answer = self._answers.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if isinstance(answer, EOFError):
                raise _Crash(self._crash_message(tick))
            if isinstance(answer, _Failure):
                raise answer
            if not isinstance(answer, _Tick):
                self._is_busy = False
                return answer
            tick = answer

    def _listen(self, output: IO[bytes]) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._answers.put(pickle.load(output))
        self._answers.put(EOFError())

    def _crash_message(self, tick: _Tick) -> str:
        status = self._process.wait()
        last_line = ""
        with suppress(ValueError, IndexError):
            self._log.seek(0)
            last_line = f" It said: {self._log.read().decode(errors='replace').strip().splitlines()[-1]}"
        when = f" after {tick.done} of {tick.total} batches" if tick.total else ""
        if status == _KILLED:
            advice = f"The system kills a process like this when memory runs out. Free some, or try {self._lighter}."
        else:
            advice = f"Check that torch and torchvision import, or try {self._lighter}."
        return f"The torch process ended{when} with status {status}.{last_line} {advice}"


def serve() -> None:
    """Answers requests in the child, until its input closes."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever libraries and the user's code read or print must not mix with these messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)

    def send(answer: object) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    while True:
        try:
            function, request = pickle.load(requests)
        except EOFError:
            return
        try:
            # Torch is imported after the first request is read, so that the parent never waits on a full pipe.
            send(pkgutil.resolve_name(function)(request, lambda *tick: send(_Tick(*tick))))
        except InspectorError as error:
            send(_Failure(str(error)))
