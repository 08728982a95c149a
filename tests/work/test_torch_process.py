import time
from contextlib import closing

import pytest

from inspector.basics.errors import Cancelled, InspectorError
from inspector.work import Work
from inspector.work.torch_process import TorchProcess


def fail_slowly(request, progress):
    progress("failing", 0, 0)
    time.sleep(0.3)
    raise InspectorError("the old failure")


def echo(request, progress):
    return request


def test_the_failure_of_a_cancelled_call_does_not_reach_the_next():
    def cancel(task, done, total):
        if task == "failing":
            raise Cancelled

    with closing(TorchProcess()) as process:
        with pytest.raises(Cancelled):
            process.call("tests.work.test_torch_process:fail_slowly", None, Work(progress=cancel))
        assert process.call("tests.work.test_torch_process:echo", 7, Work()) == 7
