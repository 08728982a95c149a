import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from inspector.dataset.decoding import read_raster
from inspector.dataset.patches.files import read_patch, write_patch
from inspector.dataset.patches.runs import Runs
from inspector.storage.blobs import blob_at


@pytest.fixture
def restless():
    """Makes threads take turns in the middle of C code, as any finalizer can."""

    def give_way(*_):
        time.sleep(0)

    threshold = gc.get_threshold()
    gc.callbacks.append(give_way)
    gc.set_threshold(20)
    yield
    gc.set_threshold(*threshold)
    gc.callbacks.remove(give_way)


@pytest.mark.usefixtures("restless")
def test_threads_read_arrays_and_patches_at_once(tmp_path):
    pixels = np.arange(12, dtype=np.uint8).reshape(3, 4)
    np.save(tmp_path / "a.npy", pixels)
    write_patch(patch := Runs.of(pixels), str(tmp_path))

    def read(depth):
        """The parser only stumbles over another thread whose stack has another depth."""
        if depth:
            return read(depth - 1)
        return read_raster(blob_at(str(tmp_path / "a.npy"))).pixels.tolist(), read_patch(
            str(tmp_path), patch.digest
        ).digest

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, [0, 1, 2] * 50)) == [(pixels.tolist(), patch.digest)] * 150
