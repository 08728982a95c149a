import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from inspector.viewing.readers import readers_of
from tests.files import BLUE, RED, indexed, save, stripes

MASKS = [
    stripes([RED, BLUE]),
    stripes([0, 300], dtype=np.uint16),
    indexed(stripes([0, 1]), [RED, BLUE]),
    stripes([(*RED, 0), (*RED, 255)]),
]


@pytest.mark.skipif(not find_spec("cv2"), reason="needs OpenCV, from the peers extra")
@pytest.mark.parametrize("mask", MASKS, ids=["RGB", "16-bit", "palette", "alpha"])
def test_the_opencv_view_equals_opencv(tmp_path, mask):
    path = save(tmp_path / "a.png", mask)
    script = "import cv2, numpy, sys; numpy.save(sys.argv[2], cv2.imread(sys.argv[1]))"  # Apart, to keep it from Qt.
    subprocess.run([sys.executable, "-c", script, path, tmp_path / "a.npy"], check=True)
    assert np.array_equal(readers_of(str(path))[2].pixels, np.load(tmp_path / "a.npy"))
