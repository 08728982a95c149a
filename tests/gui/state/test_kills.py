"""A kill at any moment loses at most the stroke under way. `make bench` tries 200."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has loaded Qt")
def test_a_kill_loses_at_most_the_step_under_way():
    command = [sys.executable, "-m", "tests.gui.state.killing", "20"]
    result = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["kills"] == 20
