import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from inspector.exporting.fitting import Fitting
from inspector.exporting.settings import CHOICES

sizes = st.tuples(st.integers(1, 70), st.integers(1, 70))


@given(sizes, sizes)
def test_masks_are_sampled_as_pillow_does(source, size):
    labels = np.arange(source[0] * source[1], dtype=np.int32).reshape(source)
    expected = Image.fromarray(labels).resize(size[::-1], Image.Resampling.NEAREST)
    assert np.array_equal(Fitting.of(source, size, "stretch").fit_mask(labels, 0), expected)


@given(sizes, sizes, st.sampled_from(CHOICES["fit"][:3]), st.integers(0, 1))
def test_image_and_mask_stay_aligned_and_no_label_is_invented(source, size, fit, axis):
    ramp = np.indices(source)[axis] * 2
    fitting = Fitting.of(source, size, fit)
    image, mask = fitting.fit_image(ramp.astype(np.float32)), fitting.fit_mask(ramp.astype(np.uint8), 255)
    assert image.shape == mask.shape == size
    assert set(np.unique(mask)) <= {*np.unique(ramp), 255}
    tolerance = 1.01 + source[axis] / fitting.scaled[axis] / 3
    assert np.abs(image - mask)[mask != 255].max() <= tolerance
    assert not image[mask == 255].any()


def test_pad_goes_below_and_crop_cuts_the_center():
    labels = np.array([[1, 2, 3, 4]] * 2, np.uint8)
    assert Fitting.of((2, 4), (3, 4), "pad").fit_mask(labels, 9).tolist() == [[1, 2, 3, 4]] * 2 + [[9] * 4]
    assert Fitting.of((2, 4), (2, 2), "crop").fit_mask(labels, 9).tolist() == [[2, 3]] * 2
