"""This module probes an environment, and turns the answers into checks."""

from inspector.installation import gpu, matching, packages
from inspector.installation.driver import ask_driver
from inspector.installation.environment import find_environment
from inspector.installation.model import Check, Checkup
from inspector.installation.probing import probe
from inspector.storage import PathLike
from inspector.work import Work


def examine(python: PathLike | None, work: Work) -> Checkup:
    environment = find_environment(python, work)
    driver = ask_driver()
    # torch comes last, since each failure costs a new process and torch takes seconds to import.
    steps = {
        "installed-torch": (),
        "load-numpy": (),
        **packages.steps(environment),
        **matching.STEPS,
        **gpu.steps(driver),
    }
    answers = probe(environment.python, steps, work)
    checks = [
        Check("python", "ok", f"Python {environment.version} runs, in {environment.prefix}."),
        packages.check_import(environment, "numpy", answers["load-numpy"]),
        packages.check_torch(environment, answers, driver),
        matching.check_conversion(environment, answers, driver),
        matching.check_torchvision(environment, answers, driver),
        gpu.check_gpu(environment, answers, driver),
        packages.check_packages(environment, answers),
    ]
    if environment.is_ours:
        checks.append(packages.check_window(environment, probe(environment.python, packages.WINDOW_STEPS, work)))
    return Checkup(environment.python, tuple(filter(None, checks)))
