"""These messages need a GPU, another version or another library, so they are only matched as text."""

import textwrap

import pytest

import inspector
from tests.explaining.raising import verdict

TYPES = "RuntimeError: Input type ({}) and weight type ({}) should be the same"
ASSERTED = "a.cu:94: block: [0,0,0] Assertion `{}` failed.\nRuntimeError: CUDA error: device-side assert triggered"
QUOTED = [
    ("input-dtype", TYPES.format("torch.cuda.FloatTensor", "torch.cuda.HalfTensor")),
    ("input-dtype", TYPES.format("torch.cuda.HalfTensor", "torch.cuda.FloatTensor")),
    ("input-dtype", TYPES.format("torch.cuda.LongTensor", "CUDABFloat16Type")),
    ("input-dtype", TYPES.format("MPSHalfType", "MPSFloatType")),
    ("wrong-device", TYPES.format("torch.FloatTensor", "torch.cuda.FloatTensor")),
    ("wrong-device", TYPES.format("torch.cuda.HalfTensor", "torch.HalfTensor")),
    ("wrong-device", TYPES.format("MPSFloatType", "torch.FloatTensor")),
    ("target-dtype", "Expected object of scalar type Long but got scalar type Float for argument #2 'target'"),
    (None, "ImportError: libGL.so.1: cannot open shared object file: No such file or directory"),
    ("missing-sigmoid?", ASSERTED.format("input_val >= zero && input_val <= one")),
    ("target-out-of-range", ASSERTED.format("target_val >= zero && target_val <= one")),
    ("target-out-of-range?", ASSERTED.format('idx_dim >= 0 && idx_dim < index_size && "index out of bounds"')),
    ("target-out-of-range?", ASSERTED.format('-sizes[i] <= index && index < sizes[i] && "index out of bounds"')),
    ("device-side-assert?", ASSERTED.format("something new")),
    ("gpu-fault?", "RuntimeError: CUDA error: an illegal memory access was encountered"),
    ("gpu-fault?", "RuntimeError: cuDNN error: CUDNN_STATUS_EXECUTION_FAILED"),
    ("crop-too-large?", "ValueError: empty range in randrange(0, -4)"),
    ("no-class-folders", "RuntimeError: Found 0 files in subfolders of: data/train"),
    ("shared-memory", "RuntimeError: unable to write to file </torch_18693_1954506624>"),
    ("shared-memory", "RuntimeError: unable to allocate shared memory(shm) for file </torch_1_2_3>: No space left"),
    ("open-files", "RuntimeError: received 0 items of ancdata"),
    ("torchvision-mismatch", "Could not run 'torchvision::nms' with arguments from the 'CUDA' backend."),
    ("torchvision-mismatch", "Could not run 'torchvision::roi_align' with arguments from the 'CUDA' backend."),
    ("numpy-mismatch", "A module that was compiled using NumPy 1.x cannot be run in\nNumPy 2.1.0 as it may crash."),
]


@pytest.mark.parametrize(("cause", "text"), QUOTED)
def test_a_quoted_message_however_it_is_wrapped(cause, text):
    assert {verdict(text), *(verdict(textwrap.fill(text, width)) for width in (25, 40, 70))} == {cause}


@pytest.mark.parametrize(
    ("package", "error"),
    [
        ("pandas", "ValueError: numpy.dtype size changed, may indicate binary incompatibility."),
        ("cv2", "AttributeError: _ARRAY_API not found"),
        ("cv2", "ImportError: numpy.core.multiarray failed to import"),
    ],
)
def test_another_numpy_is_blamed_on_the_package_in_the_traceback(package, error):
    frames = "".join(f'  File "/env/site-packages/{name}/__init__.py", line 1\n' for name in ("seaborn", package))
    explanation = inspector.explain(f"Traceback (most recent call last):\n{frames}{error}")
    assert (explanation.cause, package in explanation.message) == ("numpy-mismatch", True)
    assert "torch" not in explanation.title + explanation.message + explanation.fix
