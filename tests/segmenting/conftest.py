from contextlib import closing

import pytest

from inspector import InspectorError
from inspector.segmenting import Segmenter
from inspector.work import Work


@pytest.fixture(scope="session")
def segmenter(tiny_sam):
    with closing(Segmenter(str(tiny_sam))) as own:
        yield own


@pytest.fixture(scope="module")
def real_segmenter():
    with closing(Segmenter()) as own:
        try:
            own.download(Work())
        except InspectorError as error:
            pytest.skip(f"needs the model: {error}")
        yield own
