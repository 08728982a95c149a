import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "-q"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_works_outside_the_checkout(tmp_path, kind):
    if kind == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path, ROOT], check=True)
        package = next(tmp_path.glob("*.whl"))
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs a git checkout")
    subprocess.run([*PIP, "install", *OFFLINE, "--target", tmp_path / "site", package], check=True)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    assert python("-c", "from inspector.storage import resource; print(resource('style.qss'))").startswith(
        str(tmp_path)
    )
    python("-m", "inspector", "demo", "demo")
    python("-m", "inspector", "palette", "demo", "--palette", "cityscapes", "-o", "palette.py")
    assert "traffic light" in (tmp_path / "palette.py").read_text()
    shutil.copytree(ROOT / "tests", tmp_path / "tests", ignore=shutil.ignore_patterns("__pycache__"))
    assert "1 passed" in python("-m", "pytest", "-q", "tests/gui/test_whole_loop.py", "-k", "stand_in")
    python("-c", "import inspector.segmenting.run.serving")
