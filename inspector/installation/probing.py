"""This module runs `resources/probe.py` in another interpreter, and survives its crashes and hangs."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inspector.basics.errors import InspectorError, reason
from inspector.storage import resource
from inspector.work import Work
from inspector.work.children import NO_CONSOLE

TIMEOUT = 120.0
"""One step may take this many seconds. A first import of torch from a network disk needs many of them."""
_POLL = 0.02
_WINDOWS_CRASHES = 0xC0000000
_FLOOD_BYTES = 32 * 2**20
_LOG_BYTES = 2**16
_QUOTED_CHARACTERS = 400

Steps = Mapping[str, Sequence[str]]
"""This maps each step of the probe to the earlier steps that it needs."""


@dataclass(frozen=True)
class Answer:
    facts: Mapping[str, Any] = field(default_factory=dict)
    error: str = ""
    missing: str | None = None
    """This names the module that was not found."""
    log: str = ""


Answers = Mapping[str, Answer]
"""A step is absent if one that it needs has failed."""


def passed(answers: Answers, step: str) -> bool:
    return step in answers and not answers[step].error


def probe(python: str, steps: Steps, work: Work) -> Answers:
    """Runs the steps. After a failure the rest get a new process, since a half-imported package would spoil them."""
    answers: dict[str, Answer] = {}
    waiting = list(steps)
    with tempfile.TemporaryDirectory(prefix="inspector-doctor-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        while waiting:
            with _started(python, folder, waiting) as child:
                while waiting:
                    step = waiting.pop(0)
                    answers[step] = _await(step, child, folder, work, (len(answers), len(steps)))
                    if answers[step].error:
                        break
            for step in list(waiting):
                if not all(passed(answers, need) or need in waiting for need in steps[step]):
                    waiting.remove(step)
    return answers


@contextmanager
def _started(python: str, folder: Path, steps: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
    with (folder / f"{steps[0]}.log").open("ab") as log:
        try:
            child = subprocess.Popen(
                [python, "-u", resource("probe.py"), folder, *steps],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
                creationflags=NO_CONSOLE,
            )
        except OSError as error:
            raise not_python(python, reason(error)) from error
    try:
        yield child
    finally:
        if sys.platform != "win32":  # The interpreter may be the child of a wrapper script.
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.wait()


def not_python(path: str, cause: str) -> InspectorError:
    return InspectorError(f"Cannot run {path}: {cause}. Name a Python 3.8 or newer, or its environment's folder.")


def _await(step: str, child: subprocess.Popen[bytes], folder: Path, work: Work, place: tuple[int, int]) -> Answer:
    written, log = folder / f"{step}.json", folder / f"{step}.log"
    deadline = time.monotonic() + TIMEOUT
    while True:
        work.report("Checking the installation", *place)
        status = child.poll()  # This comes first, since the child may write its answer just before it ends.
        if written.exists():
            result = json.loads(written.read_bytes())
            return Answer(result.get("facts", {}), quoted(result.get("error", "")), result.get("missing"), _tail(log))
        if status is not None:
            last_line = quoted(_tail(log).strip().rpartition("\n")[2])
            return Answer(error=_ending(status) + (f", after: {last_line}" if last_line else ""), log=_tail(log))
        if time.monotonic() > deadline:
            return Answer(error=f"it gave no answer within {TIMEOUT:g} seconds", log=_tail(log))
        if log.exists() and log.stat().st_size > _FLOOD_BYTES:
            return Answer(error="it printed without end")
        time.sleep(_POLL)


def _ending(status: int) -> str:
    if status < 0:
        return f"the process crashed ({signal.strsignal(-status)})"
    if status >= _WINDOWS_CRASHES:
        return f"the process crashed (status 0x{status:X})"
    return f"the process ended with status {status}"


def _tail(log: Path) -> str:
    with suppress(FileNotFoundError), log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_BYTES))
        return file.read(_LOG_BYTES).decode(errors="replace")
    return ""


def quoted(text: str) -> str:
    """Makes another program's message fit into a sentence. A long one keeps both ends, where the cause usually is."""
    line, half = " ".join(text.split()).rstrip("."), _QUOTED_CHARACTERS // 2
    return line if len(line) <= _QUOTED_CHARACTERS else f"{line[:half]} … {line[-half:]}"
