"""Runs work on a Dask cluster whose workers share our file system. Dask redoes the chunks of a worker that dies."""

import logging
import os
import socket
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from inspector.basics.errors import InspectorError, reason
from inspector.version import __version__
from inspector.work.ordering import Item, Result, chunks, submitted

_CONNECT_SECONDS = 5
_SECONDS_WITHOUT_WORKERS = 30
_POLL_SECONDS = 0.5
_LARGEST_CHUNK = 200
_CHUNKS_PER_THREAD = 4
_LEAST_CHUNKS_AHEAD = 32


def on_cluster(
    address: str,
    function: Callable[[Item], Result],
    items: Sequence[Item],
    shared: Sequence[str],
    wait: Callable[[], None],
) -> Generator[Result, None, None]:
    """Yields the results from a Dask cluster. `wait` is called while nothing arrives, and may raise to stop."""
    sizes = {path: _size_of(path) for path in shared}
    with _connected(address) as client:
        threads = _wait_for_workers(client, address, wait)
        _require_program(client)
        client.run(_require_files, sizes)
        size = min(_LARGEST_CHUNK, max(1, len(items) // (threads * _CHUNKS_PER_THREAD)))
        # In a partial, Dask does not search each item for tasks of its own.
        jobs = (partial(_run_chunk, function, chunk, sizes) for chunk in chunks(items, size))
        submit = partial(client.submit, pure=False)
        for future in submitted(submit, jobs, max(_LEAST_CHUNKS_AHEAD, threads * _CHUNKS_PER_THREAD)):
            results, error = _result_of(future, client, address, wait)
            yield from results
            if error:
                raise error


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError as error:
        raise InspectorError("A cluster needs Dask. Install it with: pip install 'dask[distributed]'") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Whatever matters also raises.
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise InspectorError(
            f"No Dask scheduler answers at {address}: {reason(error)}. Start one with `dask scheduler`, and give the "
            "address that it prints."
        ) from error
    try:
        yield client
    except distributed.KilledWorker as error:
        raise InspectorError(
            "Several workers died on the same files. Give them more memory, or fewer threads."
        ) from error
    except (OSError, distributed.CancelledError) as error:
        is_cut_off = isinstance(error, distributed.CancelledError | distributed.comm.CommClosedError)
        if client.status == "running" and not is_cut_off:
            raise
        raise InspectorError(f"The scheduler at {address} is gone. Start it again, and repeat the command.") from error
    finally:
        with suppress(OSError):
            client.close(timeout=_CONNECT_SECONDS)


def _wait_for_workers(client: Any, address: str, wait: Callable[[], None]) -> int:
    """Returns how many threads they have."""
    deadline = time.monotonic() + _SECONDS_WITHOUT_WORKERS
    while not (threads := sum(client.nthreads().values())):
        if time.monotonic() > deadline:
            raise InspectorError(f"The scheduler at {address} has no workers. Start some with `dask worker {address}`.")
        wait()
        time.sleep(_POLL_SECONDS)
    return int(threads)


def _result_of(future: Any, client: Any, address: str, wait: Callable[[], None]) -> Any:
    while True:
        with suppress(TimeoutError):
            return future.result(timeout=_POLL_SECONDS)
        wait()
        _wait_for_workers(client, address, wait)


def _require_program(client: Any) -> None:
    def version() -> str:
        """Returns the worker's version. It is nested, so that it travels to a worker that lacks this package."""
        try:
            from inspector.version import __version__ as own
        except ImportError:
            return "none"
        return own

    for worker, own in client.run(version).items():
        if own != __version__:
            raise InspectorError(
                f"The worker {worker} needs mask-inspector {__version__}, and has {own}. Install it there."
            )


def _run_chunk(
    function: Callable[[Item], Result], items: Sequence[Item], sizes: dict[str, int | None]
) -> tuple[list[Result], Exception | None]:
    """A worker that joined late must not report the files that it cannot see as broken."""
    results: list[Result] = []
    try:
        _require_files(sizes)
        for item in items:
            results.append(function(item))
    except Exception as error:
        return results, error
    return results, None


def _require_files(sizes: dict[str, int | None]) -> None:
    for path, size in sizes.items():
        if size is not None and _size_of(path) != size:
            raise InspectorError(
                f"The worker on {socket.gethostname()} cannot see {path}. Workers need the same files under the same "
                "paths, as on a shared file system."
            )


def _size_of(path: str) -> int | None:
    """Returns the file's size, or None if it cannot be read."""
    return os.path.getsize(path) if os.access(path, os.R_OK) else None
