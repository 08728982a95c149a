"""This module chooses the build of torch that a command installs. pip's default would often replace a GPU's build."""

import platform
import re
import sys
from dataclasses import dataclass

from inspector.basics.shell import shell
from inspector.installation.driver import Driver
from inspector.installation.environment import Environment, release

INDEX = "PYTORCH_INDEX"
"""The user puts PyTorch's index, or their mirror of it, in place of this word."""
OUR_OLDEST_TORCH = (2, 6)
FIRST_TORCH_FOR_NUMPY_2 = (2, 4, 1) if sys.platform == "win32" else (2, 3)
_FIRST_TORCH_WITH_STABLE_ABI = (2, 14)
"""From this torch on, torchvision no longer has a release for each release of torch."""
_PUBLISHED = re.compile(r"(?P<number>\d+(\.\d+)+)(?P<nightly>\.dev\d+)?(\+(?P<tag>cpu|xpu|cu\d+|rocm\d+(\.\d+)+))?")

Fix = tuple[str, str]
"""A fix is advice, and the command that follows it."""


@dataclass(frozen=True)
class CudaBuild:
    tag: str
    requirement: str
    """This admits the releases of torch that come in this build."""
    cuda: int
    """A driver runs every build of its own major version of CUDA, and of older ones."""
    oldest_gpu: tuple[int, int]
    newest_gpu: tuple[int, int] = (99, 0)
    is_default: bool = False
    """On Linux for x86-64, pip's own index has a build for the same drivers and GPUs."""

    def has_code_for(self, capability: tuple[int, ...]) -> bool:
        return not capability or self.oldest_gpu <= capability <= self.newest_gpu


NEWEST = CudaBuild("cu130", "torch", 13, (7, 5), is_default=True)
_CUDA_BUILDS = (
    NEWEST,
    CudaBuild("cu128", "torch<2.11", 12, (7, 5), is_default=True),
    CudaBuild("cu126", "torch<2.15", 12, (5, 0), (9, 0)),
    CudaBuild("cu118", "torch<2.8", 11, (3, 7), (9, 0)),
)


def build_for(driver: Driver) -> CudaBuild | None:
    """Returns the newest build that runs on this driver and has code for its GPU."""
    cuda = release(driver.cuda)[0] if driver.cuda else NEWEST.cuda
    return next((build for build in _CUDA_BUILDS if build.cuda <= cuda and build.has_code_for(driver.capability)), None)


def install_for_gpu(environment: Environment, driver: Driver, advice: str) -> Fix:
    if not (build := build_for(driver)):
        if any(build.has_code_for(driver.capability) for build in _CUDA_BUILDS):
            return f"No current torch runs on CUDA {driver.cuda}, so update the NVIDIA driver.", "nvidia-smi"
        return "This GPU is too old for every current torch. Train on the CPU, or on another GPU.", "nvidia-smi"
    needs_old_cuda = not NEWEST.has_code_for(driver.capability)
    if needs_old_cuda:
        advice += f" This GPU is too old for CUDA {NEWEST.cuda}, and needs {build.requirement} built as {build.tag}."
    if environment.has_conda_torch:
        limit = (f"cuda-version<{NEWEST.cuda}",) if needs_old_cuda else ()
        return advice, environment.conda("pytorch-gpu", "torchvision", *limit)
    is_default = build.is_default and sys.platform == "linux" and platform.machine() == "x86_64"
    arguments = ("--upgrade", "--force-reinstall", build.requirement, "torchvision")
    return _pip(environment, advice, None if is_default else build.tag, *arguments)


def install_newest(environment: Environment, driver: Driver, torch: str, advice: str) -> Fix:
    """Installs the newest torch and torchvision of the same kind as `torch`, which is empty if there is none."""
    published = _PUBLISHED.fullmatch(torch)
    tag = (published and published["tag"]) or ""
    if torch and not environment.has_conda_torch and (not published or tag.startswith("rocm")):
        return _from_its_maker(environment, torch, "a newer torch and torchvision")
    if driver.gpu:
        return install_for_gpu(environment, driver, advice)
    if environment.has_conda_torch:
        return advice, environment.conda(f"pytorch>={'.'.join(map(str, OUR_OLDEST_TORCH))}", "torchvision")
    if tag.startswith("cu"):  # The index of an old CUDA version gets no new releases.
        tag = NEWEST.tag if sys.platform == "win32" else ""
    return _pip(environment, advice, tag, "--upgrade", "torch", "torchvision")


def install_pair(environment: Environment, driver: Driver, torch: str, advice: str, *options: str) -> Fix:
    """Installs the same release and build as `torch`, with the torchvision that belongs to it."""
    numbers, published = release(torch), _PUBLISHED.fullmatch(torch)
    if environment.is_ours and numbers < OUR_OLDEST_TORCH:
        return install_newest(environment, driver, torch, "Upgrade torch, which is too old for this program.")
    if environment.has_conda_torch:
        return advice, environment.conda(*options, f"pytorch={'.'.join(map(str, numbers))}", "torchvision")
    if not published:
        return _from_its_maker(environment, torch, "torch and torchvision")
    if published["nightly"]:  # Old nightlies are deleted, so this one cannot be asked for.
        tag = f"nightly/{published['tag'] or 'cpu'}"
        return _pip(environment, advice, tag, *options, "--upgrade", "--pre", "torch", "torchvision")
    # Installing torch again also installs the newest NumPy, which an old torch cannot use.
    numpy = ("numpy<2",) if numbers < FIRST_TORCH_FOR_NUMPY_2 else ()
    wanted = (f"torch=={published['number']}", _torchvision_for(numbers), *numpy)
    return _pip(environment, advice, published["tag"], *options, *wanted)


def _torchvision_for(torch: tuple[int, ...]) -> str:
    if torch >= _FIRST_TORCH_WITH_STABLE_ABI:
        return "torchvision>=0.29"
    # torch 1.13 goes with torchvision 0.14, and torch 2.0 with 0.15.
    return f"torchvision==0.{torch[1] + (15 if torch[0] == 2 else 1)}.*"


def _from_its_maker(environment: Environment, torch: str, wanted: str) -> Fix:
    advice = (
        f"Get {wanted} from where torch {torch} came from, since pip would replace this build with its default one. "
        "First note what is installed."
    )
    return advice, shell(environment.python, "-m", "torch.utils.collect_env")


def _pip(environment: Environment, advice: str, tag: str | None, *arguments: str) -> Fix:
    """Installs the build with this tag, or else pip's default one."""
    if not tag:
        return advice, environment.pip(*arguments)
    advice += f' For {INDEX}, write the address ending in /whl that PyTorch\'s "Get Started" page gives.'
    return advice, environment.pip(*arguments, "--index-url", f"{INDEX}/{tag}")
