from contextlib import closing

import pytest

from inspector.work.torch_process import TorchProcess


@pytest.fixture(scope="module")
def child():
    with closing(TorchProcess()) as process:
        yield process
