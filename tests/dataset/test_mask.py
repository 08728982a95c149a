import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import inspector
from inspector.basics import values
from inspector.dataset.decoding import npy
from inspector.dataset.masks import mask as mask_module
from inspector.dataset.masks.mask import Mask
from tests.files import BLACK, BLUE, RED, indexed, stripes, write_pairs

channel = st.integers(0, 65535)
any_value = (
    st.integers(-(2**55), 2**55)
    | st.tuples(channel, channel, channel)
    | st.tuples(channel, channel, channel, st.integers(0, 255))
)


@given(any_value)
def test_a_code_gives_its_value_back(value):
    assert values.decode(values.encode(value)) == value


@given(st.data(), st.sampled_from([(), (3,), (4,)]), st.integers(1, 9), st.integers(1, 9), st.integers(1, 20))
def test_runs_count_and_repaint_as_numpy_does(data, channels, height, width, strip):
    pixels = data.draw(arrays(np.uint8, (height, width, *channels), elements=st.sampled_from([0, 7, 254])))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mask_module, "_STRIP_PIXELS", strip)
        mask = Mask.of(npy.from_array(pixels, channels_last=True))
    distinct, slots, counts = np.unique(
        pixels.reshape(height * width, -1), axis=0, return_inverse=True, return_counts=True
    )
    assert mask.counts.tolist() == counts.tolist()
    assert (values.colors_of(mask.entries)[:, : distinct.shape[1]] == distinct).all()
    assert (mask.slots().ravel() == slots.ravel()).all()


@pytest.mark.parametrize(
    ("masks", "expected"),
    [
        pytest.param([stripes([0, 3])], [0, 3], id="gray"),
        pytest.param([stripes([0, 300], dtype=np.uint16)], [0, 300], id="16-bit"),
        pytest.param([stripes([False, True], dtype=bool)], [0, 1], id="1-bit"),
        pytest.param([stripes([BLACK, (2, 2, 2)])], [0, 2], id="gray stored as RGB"),
        pytest.param([stripes([(*RED, 255), (*BLUE, 255)])], [BLUE, RED], id="constant alpha"),
        pytest.param([stripes([(*RED, 0)]), stripes([(*RED, 255)])], [(*RED, 0), (*RED, 255)], id="alpha varies"),
        pytest.param([indexed(stripes([0, 1]), [RED, BLUE])] * 2, [0, 1], id="palettes agree"),
        pytest.param(
            [indexed(stripes([0, 1]), [RED, BLUE]), indexed(stripes([0, 1]), [BLUE, RED])],
            [BLUE, RED],
            id="palettes drift",
        ),
        pytest.param([indexed(stripes([0]), [RED]), stripes([BLUE])], [BLUE, RED], id="palette among RGB"),
        pytest.param([stripes([0]), stripes([RED])], [BLACK, RED], id="gray among RGB"),
        pytest.param([indexed(stripes([0, 1]), [BLACK, (255,) * 3]), stripes([0, 255])], [0, 255], id="levels agree"),
        pytest.param([indexed(stripes([0, 1]), [BLACK, (255,) * 3]), stripes([0, 1])], [0, 1], id="indices agree"),
    ],
)
def test_values_of_a_mask_set(tmp_path, masks, expected):
    scan = inspector.scan(write_pairs(tmp_path, {str(number): mask for number, mask in enumerate(masks)}))
    assert [count.value for count in scan.values] == expected
    assert sum(count.pixels for count in scan.values) == 12 * 24 * len(masks)
