"""Starts plain child processes.

Those of `multiprocessing` would import the user's main script again, or fork a process that has threads.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO

# The parent decides what Ctrl-C means, also while the child is still importing.
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "sys.path[:] = sys.argv[1:]; from {module} import serve; serve()"
)
NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""Without this flag, Windows opens a console for each child of a windowed program."""


def start_child(module: str, log: IO[bytes] | None = None, **environment: str) -> subprocess.Popen[bytes]:
    """Runs the module's `serve` with our import path, and with pipes for its input and output."""
    root = str(Path(__file__).parents[2])
    import_path = sys.path if root in sys.path else [root, *sys.path]
    return subprocess.Popen(
        [sys.executable, "-c", _START.format(module=module), *import_path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env=os.environ | environment,
        creationflags=NO_CONSOLE,
    )
