"""The commands must install a torch that exists, keeps its build, and runs on the GPU."""

import re
import shutil
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import inspector
from inspector.installation import builds
from inspector.installation.driver import Driver
from inspector.installation.environment import Environment
from tests.installation.stand_ins import nvidia_smi

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="NVIDIA's driver is looked for on Linux")
OURS = Environment(sys.executable, "3.11.0", sys.prefix, has_pip=True)
OTHER = Environment("python", "3.11.0", "/elsewhere", has_pip=True)
NO_CODE = "CUDA error: no kernel image is available for execution on the device"


def check_of(env, name):
    return next(check for check in inspector.doctor(env.python).checks if check.name == name)


def asked_for(command):
    """Returns the requirements in a command by name, and the end of its index."""
    words = re.findall(r"(?<=[ '\"])(?:torch|numpy)[^ '\"]*", command)
    index = command.partition(f"--index-url {builds.INDEX}/")[2]
    return {wanted.name: wanted.specifier for wanted in map(Requirement, words)}, index


def test_the_pairs_are_those_in_torchvisions_own_table():
    rows = re.findall(r"\| `([12]\.\d+)` +\| `(0\.\d+)` ", metadata.distribution("torchvision").read_text("METADATA"))
    pairs = [(f"{torch}.0", f"{vision}.0") for torch, vision in rows if torch != "1.1"]
    assert len(pairs) > 10
    for torch, vision in [*pairs, (metadata.version("torch"), metadata.version("torchvision"))]:
        wanted, _ = asked_for(builds.install_pair(OTHER, Driver(), torch, "")[1])
        assert vision in wanted["torchvision"], torch


@pytest.mark.parametrize("torch", ["2.14.0", "2.15.0", "2.16.0+cu132", "3.0.0"])
def test_new_torches_share_one_torchvision(torch):
    wanted, _ = asked_for(builds.install_pair(OTHER, Driver(), torch, "")[1])
    assert list(wanted["torchvision"].filter(["0.28.0", "0.29.2"])) == ["0.29.2"]


@pytest.mark.parametrize("tag", ["cu121", "rocm6.2.4", "cpu", "xpu"])
def test_a_repair_keeps_the_build(env, tag):
    wanted = ["torch==2.5.1", "torchvision==0.20.*", "--index-url", f"{builds.INDEX}/{tag}"]
    env.add("torch", f"__version__ = '2.5.1+{tag}'")
    shutil.rmtree(env.site / "torchvision")
    assert env.words_of(check_of(env, "torchvision").command) == ["install", *wanted]
    (record := env.site / "torch-2.5.1.dist-info").mkdir()
    (record / "METADATA").write_text(f"Name: torch\nVersion: 2.5.1+{tag}\n")
    env.add("torch", "raise OSError('libtorch.so: file too short')")
    assert env.words_of(check_of(env, "torch").command) == ["install", "--force-reinstall", *wanted]


def test_a_nightly_stays_a_nightly():
    _, command = builds.install_pair(OTHER, Driver(), "2.16.0.dev20261001+cu130", "")
    assert ("--pre" in command, asked_for(command)[1]) == (True, "nightly/cu130")


@pytest.mark.parametrize("torch", ["2.7.0a0+git1234", "2.5.0a0+872d972e41.nv24.08", "2.6.0+rocm6.4.1.git1ded221d"])
def test_a_vendors_build_is_not_replaced(torch):
    for install in (builds.install_pair, builds.install_newest):
        advice, command = install(OTHER, Driver(), torch, "")
        assert torch in advice
        assert "install" not in command


@pytest.mark.parametrize(
    ("cuda", "capability", "error", "newest", "too_new", "index"),
    [
        ("13.0", "6.1", NO_CODE, "2.14.1", "2.15.0", "cu126"),
        ("12.2", "6.1", "The NVIDIA driver on your system is too old", "2.14.1", "2.15.0", "cu126"),
        ("13.0", "7.0", NO_CODE, "2.14.1", "2.15.0", "cu126"),
        ("12.8", "12.0", "The NVIDIA driver on your system is too old", "2.10.0", "2.11.0", "cu128"),
        ("11.4", None, "The NVIDIA driver on your system is too old", "2.7.1", "2.8.0", "cu118"),
    ],
)
def test_the_build_suits_the_gpu(env, tools, monkeypatch, cuda, capability, error, newest, too_new, index):
    monkeypatch.setattr(builds.platform, "machine", lambda: "AMD64")  # As on Windows, no build is the default.
    nvidia_smi(tools, cuda, capability)
    env.add("torch", f"version.cuda = '13.0'\nstart_cuda = lambda: fail(RuntimeError({error!r}))")
    check = check_of(env, "gpu")
    wanted, given_index = asked_for(check.command)
    assert (list(wanted["torch"].filter([newest, too_new])), given_index) == ([newest], index)
    assert ("Update the NVIDIA driver" in check.advice) == (index != "cu126")


def test_the_builds_have_code_for_the_gpus_that_torch_lists():
    import torch.cuda

    listed = getattr(torch.cuda, "PYTORCH_RELEASES_CODE_CC", {})
    if not {"12.6", "13.0"} <= listed.keys():
        pytest.skip("this torch does not list both builds")
    for major, minor in ((5, 2), (6, 1), (7, 0), (7, 5), (8, 9), (9, 0), (12, 0)):
        tag = builds.build_for(Driver("GPU", "13.0", (major, minor))).tag
        codes = listed[f"{tag[2:4]}.{tag[4]}"]["x86_64"]
        assert any(code // 10 == major and code % 10 <= minor for code in codes)


@pytest.mark.parametrize(("cuda", "capability", "said"), [("10.2", (6, 1), "driver"), ("11.4", (3, 0), "too old")])
def test_nothing_is_installed_where_no_build_runs(cuda, capability, said):
    advice, command = builds.install_for_gpu(OTHER, Driver("GPU", cuda, capability), "")
    assert (said in advice, command) == (True, "nvidia-smi")


def test_windows_never_gets_the_default_build_for_a_gpu(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        fixes = [builds.install_newest(OTHER, Driver("GPU", cuda, (8, 6)), "", "") for cuda in ("13.1", "12.4")]
        fixes.append(builds.install_newest(OTHER, Driver(), "2.2.0+cu118", ""))
    assert [asked_for(command)[1] for _, command in fixes] == ["cu130", "cu128", "cu130"]


@pytest.mark.parametrize("cuda", ["", "11.4", "12.2", "13.0"])
def test_our_own_environment_keeps_our_bounds(cuda):
    needed = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["dependencies"]
    oldest = next(bound.removeprefix("torch>=") for bound in needed if bound.startswith("torch>="))
    assert oldest == ".".join(map(str, builds.OUR_OLDEST_TORCH))
    driver = Driver("GPU", cuda) if cuda else Driver()
    wanted, index = asked_for(builds.install_pair(OURS, driver, "2.1.2+cu121", "")[1])
    assert (oldest in wanted["torch"], "numpy" in wanted, index == "cu121") == (True, False, False)
