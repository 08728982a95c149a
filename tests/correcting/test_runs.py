import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from inspector.dataset.objects.region import Region
from inspector.dataset.patches.runs import Runs, combined

SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=6)


def dense(runs):
    distinct, slots = runs.slots()
    return distinct[slots]


@given(SHAPES.flatmap(lambda shape: st.tuples(*[arrays(np.int8, shape, elements=st.integers(-1, 2))] * 2)))
def test_runs_combine_as_arrays_do(pair):
    first, second = pair
    result = combined(np.maximum, Runs.of(first), Runs.of(second))
    assert np.array_equal(dense(result), np.maximum(first, second))
    assert result.digest == Runs.of(np.maximum(first, second)).digest
    assert (Runs.of(first).digest == Runs.of(second).digest) == np.array_equal(first, second)


@given(arrays(bool, SHAPES), st.integers(-7, 7), st.integers(-7, 7), SHAPES)
def test_a_region_is_clipped_to_the_mask(bitmap, top, left, size):
    padded = np.zeros((30, 30), bool)
    padded[10 + top : 10 + top + bitmap.shape[0], 10 + left : 10 + left + bitmap.shape[1]] = bitmap
    expected = padded[10 : 10 + size[0], 10 : 10 + size[1]]
    runs = Runs.of_region(Region(top, left, bitmap), size)
    assert np.array_equal(runs.is_set(), expected)
    assert runs.area == expected.sum()
