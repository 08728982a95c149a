import shutil
import sys

import pytest

import inspector
from tests.installation.stand_ins import nvidia_smi, script

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="NVIDIA's driver is looked for on Linux")


def faults(env):
    return {check.name: check for check in inspector.doctor(env.python).checks if check.status != "ok"}


def only_fault(env, name, status="error"):
    found = faults(env)
    assert {name: check.status for name, check in found.items()} == {name: status}
    assert found[name].command in found[name].fix
    assert found[name].command
    assert "://" not in found[name].fix
    return found[name]


def test_a_healthy_environment_needs_nothing_of_ours(env):
    checkup = inspector.doctor(env.folder)
    assert [(check.name, check.status, check.fix) for check in checkup.checks] == [
        (name, "ok", None) for name in ("python", "numpy", "torch", "numpy-torch", "torchvision", "gpu", "packages")
    ]
    assert repr(checkup) == f"<Checkup of {env.python}: All is well>"


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("from_numpy = lambda _: fail(TypeError('expected np.ndarray (got numpy.ndarray)'))", "expected np.ndarray"),
        ("tensor.numpy = lambda _: fail(RuntimeError('Numpy is not available'))", "Numpy is not available"),
        ("from_numpy = lambda _: tensor([0])", "got [0]"),
        ("from_numpy = lambda _: os.abort()", "crashed"),
    ],
)
@pytest.mark.parametrize(("torch", "wanted"), [("2.1.2+cpu", "numpy<2"), ("2.6.0", "numpy")])
def test_a_numpy_that_does_not_match(env, fault, said, torch, wanted):
    env.add("torch", f"__version__ = {torch!r}\n{fault}")
    check = only_fault(env, "numpy-torch")
    assert said in check.message
    assert env.words_of(check.command)[-1] == wanted


def test_old_versions_that_work_are_no_fault_but_numpys_warning_is(env):
    env.add("torch", "__version__ = '2.1.2'")
    assert faults(env) == {}
    env.add("torch", "print('A module that was compiled using NumPy 1.x cannot be run in', file=sys.stderr)")
    only_fault(env, "numpy-torch", "warning")


@pytest.mark.parametrize(
    ("module", "fault"),
    [
        ("torchvision", "raise RuntimeError('operator torchvision::nms does not exist')"),
        ("torchvision/ops", 'nms = lambda *_: torch.fail(RuntimeError("Couldn\'t load custom C++ ops."))'),
    ],
)
@pytest.mark.parametrize(
    ("torch", "wanted"),
    [
        ("2.6.0", ["torch==2.6.0", "torchvision==0.21.*"]),
        ("1.13.1", ["torch==1.13.1", "torchvision==0.14.*", "numpy<2"]),
    ],
)
def test_a_torchvision_that_does_not_match(env, module, fault, torch, wanted):
    env.add("torch", f"__version__ = {torch!r}")
    env.add(module, fault)
    assert env.words_of(only_fault(env, "torchvision").command) == ["install", "--force-reinstall", *wanted]


@pytest.mark.parametrize(
    ("module", "name", "status"),
    [
        ("numpy", "numpy", "error"),
        ("torch", "torch", "error"),
        ("torchvision", "torchvision", "warning"),
        ("PIL", "packages", "warning"),
    ],
)
@pytest.mark.parametrize("leave_folder", [False, True])
def test_a_missing_package_is_one_fault(env, module, name, status, leave_folder):
    shutil.rmtree(env.site / module)
    if leave_folder:
        (env.site / module).mkdir()
    assert "is not installed" in only_fault(env, name, status).message


def test_a_missing_dependency_is_not_taken_for_a_missing_package(env):
    env.add("torch", "import sympy")
    check = only_fault(env, "torch")
    assert "torch does not load: ModuleNotFoundError: No module named 'sympy'" in check.message
    assert env.words_of(check.command) == ["install", "torch"]


def test_the_command_suits_the_environment(env, tools):
    shutil.rmtree(env.site / "torchvision")
    shutil.rmtree(env.site / "pip")
    assert "-m ensurepip && " in faults(env)["torchvision"].command
    script(tools / "uv", "")
    assert faults(env)["torchvision"].command.startswith("uv pip install --python ")
    (env.folder / "conda-meta").mkdir()
    (env.folder / "conda-meta/pytorch-2.6.0-cpu.json").touch()
    assert faults(env)["torchvision"].command.startswith("conda install --prefix ")


@linux_only
@pytest.mark.parametrize(("cuda", "wanted"), [("13.0", "torch"), ("12.2", "torch<2.11")])
def test_a_cpu_only_torch_beside_a_gpu(env, tools, cuda, wanted):
    nvidia_smi(tools, cuda)
    check = only_fault(env, "gpu")
    assert "NVIDIA RTX A4000, but torch 2.6.0 is a CPU-only build" in check.message
    assert wanted in env.words_of(check.command)


@linux_only
@pytest.mark.parametrize(
    ("driver", "error", "said"),
    [
        ("11.4", "The NVIDIA driver on your system is too old (found version 11040).", "supports up to 11.4"),
        ("11.4", "Error 803", "is too old"),
        ("12.2", "CUDA error: no kernel image is available for execution on the device", "cannot compute on"),
        ("12.2", "CUDA error: out of memory", "out of memory"),
    ],
)
def test_a_cuda_build_that_cannot_use_the_gpu(env, tools, driver, error, said):
    nvidia_smi(tools, driver)
    env.add("torch", f"version.cuda = '12.4'\nstart_cuda = lambda: fail(RuntimeError({error!r}))")
    assert said in only_fault(env, "gpu").message


@linux_only
def test_a_hidden_gpu(env, tools, monkeypatch):
    nvidia_smi(tools, "12.4")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    env.add("torch", "version.cuda = '12.4'\nstart_cuda = lambda: fail(RuntimeError('No CUDA GPUs are available'))")
    assert only_fault(env, "gpu", "warning").command == "unset CUDA_VISIBLE_DEVICES"


@linux_only
def test_a_working_gpu_also_needs_torchvisions_operators(env, tools):
    nvidia_smi(tools, "12.2")
    env.add("torch", "version.cuda = '12.4'\nstart_cuda = lambda: None")
    assert faults(env) == {}
    env.add("torchvision/ops", "nms = lambda boxes, *_: torch.tensor([0, 2]) if boxes.device == 'cpu' else 1 / 0")
    assert "nms on the GPU" in only_fault(env, "torchvision").message


@linux_only
def test_a_driver_without_a_gpu_and_a_broken_one(env, tools):
    script(tools / "nvidia-smi", "echo 'No devices were found'; exit 6")
    assert faults(env) == {}
    script(tools / "nvidia-smi", "echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18")
    assert "version mismatch" in only_fault(env, "gpu", "warning").message
