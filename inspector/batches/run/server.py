"""The child process: answers requests until its input closes."""

import os
import pickle
import signal
import sys

from inspector.batches.protocol import RunRequest, Tick
from inspector.errors import InspectorError


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever libraries print must not get among the answers.

    def send(answer: object) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    while True:
        try:
            request: RunRequest = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        # Imported after the first request is read, so that the parent never waits on a full pipe.
        from inspector.batches.run.epoch import run_epoch
        from inspector.batches.run.pictures import pictures_of

        try:
            if request.pictures_only:
                send(pictures_of(request))
            else:
                send(run_epoch(request, lambda done, total: send(Tick(done, total))))
        except InspectorError as error:
            send(InspectorError(str(error)))
