"""Peaks, the largest batch and faults of the device. CUDA is a stand-in here, and real in the benchmark."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import torch

import inspector
from inspector.batches.protocol import RunRequest
from inspector.batches.run import answering, collation, epoch, samples, training
from inspector.batches.run.capacity import Capacity, largest_batch_that_fits
from inspector.batches.runner import Runner
from inspector.batches.simulation import Simulation
from inspector.work import Work
from tests.batches.card import Card, plain_peak
from tests.files import photo, save, stripes, write_pairs

MIB = 2**20
CLASSIFIER, SEGMENTER = "squeezenet1_1", "lraspp_mobilenet_v3_large"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")
# These are in torch's binaries for CUDA, or in users' reports from MPS.
TOO_LARGE = [
    "GET was unable to find an engine to execute this computation",
    "cuDNN error: CUDNN_STATUS_NOT_SUPPORTED. This error may appear if you passed in a non-contiguous input.",
    "Expected canUse32BitIndexMath(input) && canUse32BitIndexMath(output) to be true, but got false.",
    "input tensor must fit into 32-bit index math",
    "upsample_nearest_nhwc only supports output tensors with less than INT_MAX elements",
    "MPS backend out of memory (MPS allocated: 8.9 GB, other allocations: 0.2 GB, max allowed: 9.07 GB).",
    "Invalid buffer size: 19.45 GB",
]
ILLEGAL_ACCESS = "CUDA error: an illegal memory access was encountered\nCUDA kernel errors might be reported later."


def folders(root, sizes):
    for number, size in enumerate(sizes):
        save(root / "ab"[2 * number // len(sizes)] / f"{number}.png", photo(size, number))
    return root


def setup_of(root, code="", **options):
    return inspector.simulate(root, code, **{"model": CLASSIFIER, "batch_size": 2} | options).setup


def run(setup):
    """Runs through the child's own entry point, but in this process."""
    return Simulation(setup, answering.answer(RunRequest.of(setup, setup.epoch, "cpu"), lambda *_: None))


def codes(simulation):
    return {failure.batch: (failure.stage, failure.code) for failure in simulation.failures}


def convolutions_fail(message, above, operator="convolution"):
    def fault(name, arguments):
        if name == operator and len(arguments[0]) > above:
            raise RuntimeError(message)

    return fault


@pytest.fixture
def small(tmp_path):
    return folders(tmp_path, [(32, 32)] * 4)


@pytest.mark.parametrize(
    ("operator", "stage"),
    [
        ("flip", "transform"),
        ("constant_pad_nd", "collate"),
        ("convolution", "model"),
        ("_log_softmax", "model"),
        ("convolution_backward", "model"),
        ("addcdiv_", "model"),
    ],
)
def test_an_impossible_allocation_stops_one_batch_as_out_of_memory(small, operator, stage):
    setup, places = setup_of(small, "RandomVerticalFlip(1)", collate="pad", stride=64), []

    def fault(name, _):
        if name == operator and places == [0]:
            torch.empty(2**50)

    with Card(2**40, fault=fault):
        outcome = epoch.run_epoch(RunRequest.of(setup, setup.epoch, "cpu"), lambda place, _: places.append(place))
    simulation = Simulation(setup, outcome)
    assert codes(simulation) == {0: (stage, "out-of-memory")}
    assert "DefaultCPUAllocator" in simulation.first_failure.error
    assert [finding.code for finding in simulation.findings if finding.severity == "error"] == ["out-of-memory"]


UNDER_A_LIMIT = """
import re, resource, sys, torch
import inspector
from inspector.batches.protocol import RunRequest
from inspector.batches.run.epoch import run_epoch

torch.set_num_threads(1)
setup = inspector.simulate(sys.argv[1], model="squeezenet1_1", batch_size=1).setup
before = resource.getrlimit(resource.RLIMIT_AS)

def leave_no_room():
    used = int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
    resource.setrlimit(resource.RLIMIT_AS, (used + 2**24, before[1]))

def report(place, _):
    global is_limited
    is_limited = place == 1
    resource.setrlimit(resource.RLIMIT_AS, before)

def before_forward(module, _):
    if is_limited and sys.argv[2] == "forward" and type(module).__name__ == "SqueezeNet":
        leave_no_room()

def backward(loss, backward=torch.Tensor.backward):
    if is_limited and sys.argv[2] == "backward":
        leave_no_room()
    backward(loss)

torch.nn.modules.module.register_module_forward_pre_hook(before_forward)
torch.Tensor.backward = backward
outcome = run_epoch(RunRequest.of(setup, setup.epoch, "cpu"), report)
print({place: stop.code for place, stop in outcome.stops.items()}, len(outcome.shapes))
"""


@linux_only
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_process_that_really_has_no_more_memory(tmp_path, direction):
    root = folders(tmp_path, [(32, 32), (1400, 1400), (32, 32)])
    command = [sys.executable, "-c", UNDER_A_LIMIT, root, direction]
    assert subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True) == "{1: 'out-of-memory'} 3\n"


def test_loading_goes_on_behind_a_batch_that_exhausts_the_memory(small, monkeypatch):
    def load(request, pinned, position, load=samples.load):
        return np.empty(2**50, np.uint8) if position == 1 else load(request, pinned, position)

    monkeypatch.setattr(samples, "load", load)
    simulation = run(setup_of(small, batch_size=1, model=None))
    assert (codes(simulation), sorted(simulation.outcome.shapes)) == ({1: ("load", "out-of-memory")}, [0, 2, 3])


def test_stacking_that_exhausts_the_memory_is_no_mismatch_of_shapes(small, monkeypatch):
    monkeypatch.setattr(collation, "default_collate", lambda _: torch.empty(2**50))
    assert codes(run(setup_of(small, batch_size=4))) == {0: ("collate", "out-of-memory")}


def test_a_model_that_does_not_fit_is_an_error(small):
    with pytest.raises(inspector.InspectorError, match=r"ran out of memory: .*DefaultCPUAllocator.*smaller model"):
        run(setup_of(small).with_loader(classes=2**40))


@pytest.mark.parametrize("operator", ["convolution", "convolution_backward"])
@pytest.mark.parametrize("message", TOO_LARGE)
def test_a_kernels_limit_is_not_blamed_on_the_images(small, message, operator):
    with Card(2**40, fault=convolutions_fail(message, 1, operator)):
        simulation = run(setup_of(small, batch_size=3))
    assert codes(simulation) == {0: ("model", "out-of-memory")}


@pytest.mark.parametrize("operator", ["convolution", "_log_softmax", "convolution_backward", "max_pool2d_with_indices"])
def test_another_fault_of_the_device_is_not_blamed_on_the_images(small, operator):
    card = Card(2**40, fault=convolutions_fail(ILLEGAL_ACCESS, 2, operator))
    with card, pytest.raises(inspector.InspectorError, match=r"failed on cpu: CUDA error: .* encountered\.$"):
        run(setup_of(small, batch_size=4, stride=2))


def test_a_cudnn_that_never_works_is_not_taken_for_a_full_card(small):
    card = Card(2**40, fault=convolutions_fail(TOO_LARGE[0], 0))
    with card, pytest.raises(inspector.InspectorError, match="failed on cpu: GET was unable"):
        run(setup_of(small))


@pytest.mark.parametrize("most", [1, 2, 100, 4096])
@pytest.mark.parametrize("largest", [0, 1, 2, 37, 64, 99, 100])
def test_the_search_for_the_largest_batch(largest, most):
    found = largest_batch_that_fits(lambda count: count <= largest, most)
    assert found == Capacity(min(largest, most), larger_may_fit=most <= largest)


@pytest.mark.parametrize("spills", [False, True])
def test_the_largest_batch_fits_a_plain_loop_and_a_larger_one_does_not(tmp_path, spills):
    with Card(48 * MIB, spills).installed() as card:
        largest = run(setup_of(folders(tmp_path, [(64, 64)] * 2))).memory.largest_batch
        peaks = [plain_peak(CLASSIFIER, 2, count, (64, 64), "cpu") for count in (largest, largest + 3)]
    assert ([peak is not None for peak in peaks], card.fraction) == ([True, False], 1)


@pytest.mark.parametrize("message", TOO_LARGE[:3:2])
def test_the_search_counts_a_kernels_limit_as_not_fitting(small, message):
    with Card(2**40, fault=convolutions_fail(message, 20)).installed():
        assert str(run(setup_of(small)).memory).endswith(" is 20.")


def test_a_fault_in_the_search_leaves_a_lower_bound(small):
    with Card(2**40, fault=convolutions_fail(ILLEGAL_ACCESS, 20)).installed():
        enough, unknown = (run(setup_of(small, batch_size=size)) for size in (16, 18))
    assert str(enough.memory).endswith(" is at least 16.")
    assert (unknown.memory.largest_batch, unknown.ok) == (None, True)


def test_the_search_stays_below_the_limit_of_the_loss(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_MOST_LOGITS", 5 * 2 * 32 * 32 + 1)
    root = write_pairs(tmp_path, dict.fromkeys("ab", stripes([0, 1], (32, 32))))
    with Card(2**40).installed():
        assert str(run(setup_of(root, model=SEGMENTER)).memory).endswith(" is at least 5.")


def test_a_batch_that_does_not_fit_gets_a_size_that_does(tmp_path):
    root = folders(tmp_path, [(128, 128)] * 8)
    with Card(32 * MIB).installed():
        simulation = run(setup_of(root, batch_size=8))
        largest = simulation.memory.largest_batch
        assert (simulation.ok, run(setup_of(root, batch_size=largest)).ok) == (False, True)
    assert [fix.title for _, fix in simulation.fixes] == [f"Use batches of {largest}"]


def test_padding_counts_in_the_search_and_in_the_estimate(tmp_path):
    crossed, square = folders(tmp_path / "x", [(128, 32), (32, 128)]), folders(tmp_path / "o", [(128, 128)] * 2)
    with Card(32 * MIB).installed():
        found = [run(setup_of(root, collate="pad")).memory.largest_batch for root in (crossed, square)]
    estimates = [inspector.simulate(root, model=CLASSIFIER, collate="pad").memory for root in (crossed, square)]
    assert (found[0], estimates[0]) == (found[1], estimates[1])


def test_the_training_peak_leaves_out_the_transforms(tmp_path):
    root = folders(tmp_path, [(1000, 1200)] * 4)
    with Card(2**40, fault=convolutions_fail(TOO_LARGE[0], 4)).installed():
        simulation = run(setup_of(root, "ToTensor(), Resize((96, 96))", batch_size=4))
        plain = plain_peak(CLASSIFIER, 2, 4, (96, 96), "cpu")
    result = simulation.to_json()
    assert result["memory"]["peak_bytes"] == result["training_peak_bytes"] == pytest.approx(plain, rel=0.05)
    assert (result["memory"]["largest_batch"], result["memory"]["larger_may_fit"]) == (4, False)
    assert result["peak_bytes"] > 4 * 3 * 1000 * 1200 * 4 > 2 * plain
    assert "The training step alone took" in " ".join(simulation.figures)


def test_transforms_that_do_not_fit_the_device_run_on_the_cpu(small, monkeypatch):
    def transform(loaded, request, device):
        if device.type != "cpu":
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return samples.transform(loaded, request, device)

    monkeypatch.setattr(epoch, "transform", transform)
    monkeypatch.setattr(epoch, "device_named", lambda _: torch.device("meta"))
    simulation = run(setup_of(small, "Resize(8)", model=None, loss="none"))
    assert (simulation.failures, simulation.outcome.placement["stacked image"]) == ((), "meta")


@linux_only
def test_the_peak_on_the_cpu_is_neither_the_parents_nor_an_earlier_runs(small):
    light, heavy = (setup_of(small, code, model=None, batch_size=4) for code in ("", "Resize(3000)"))
    ballast = np.ones(1536 * MIB, np.uint8)
    with closing(Runner()) as runner:
        first, high, again = (runner.run(setup, "cpu", Work()).peak_bytes for setup in (light, heavy, light))
    assert first < ballast.nbytes
    assert high - max(first, again) > 4 * 3 * 3000 * 3000 * 4
