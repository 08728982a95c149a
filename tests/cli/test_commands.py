import os
import subprocess
import sys
from pathlib import Path

import pytest

from inspector import Palette
from inspector.cli import run
from tests.files import cli, read

MAIN = Path(__file__).parents[2] / "main.py"


def test_scan(colors):
    status, scan = cli("scan", colors)
    assert (status, scan["samples"], scan["splits"], scan["mask_sets"]) == (0, 3, {}, ["masks"])
    assert scan["sizes"][0] == {"height": 12, "width": 24, "samples": 2}
    assert scan["values"][1] == {"value": [0, 200, 0], "pixels": 120, "files": 1}


def test_palette_simulate_and_export(colors, tmp_path):
    palette = tmp_path / "p.json"
    assert cli("palette", colors, "-o", palette)[0] == 0
    assert len(Palette.load(palette).classes) == 3
    status, simulation = cli("simulate", colors, "--palette", palette, "--transforms", "Resize(6)")
    assert (status, simulation["first_failure"]["stage"], simulation["device"]) == (1, "collate", None)
    assert cli("simulate", colors, "--palette", palette, "--transforms", "Resize((6, 9))")[0] == 0
    status, export = cli("export", colors, tmp_path / "out", "--size", "6x9")
    assert (status, export["samples"], export["skipped"]) == (0, 3, [])
    assert read(tmp_path / "out/images/a.png").shape == (6, 9, 3)
    assert cli("export", colors, tmp_path / "out")[0] == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["scan", "--bogus"],
        ["scan", "--workers", "0"],
        ["scan", "--masks", "nowhere"],
        ["scan", "--palette", "nowhere.json"],
        ["simulate", "--batch-size", "x"],
        ["simulate", "--batch-size", "0"],
        ["simulate", "--split", "val"],
        ["simulate", "--device", "tpu"],
        ["export", "out", "--size", "12"],
        ["export", "out", "--fit", "squash"],
    ],
)
def test_a_command_that_cannot_run_exits_with_2(colors, arguments):
    status, output = cli(arguments[0], colors, *arguments[1:])
    assert (status, list(output)) == (2, ["error"])
    assert "Unexpected" not in output["error"]


def test_text_names_the_failure_and_its_file(colors, capsys):
    assert run(["simulate", str(colors)]) == 1
    text = capsys.readouterr().out
    assert "stack expects each tensor" in text
    assert str(colors / "images/c.png") in text


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_demo_is_printed():
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    result = subprocess.run([sys.executable, MAIN], env=environment, capture_output=True, text=True, check=True)
    for expected in ("The window cannot open", "24 pairs", "stack expects", "python main.py export"):
        assert expected in result.stdout


def test_the_command_line_loads_neither_qt_nor_torch(colors, tmp_path):
    script = (
        f"import sys; from inspector.cli import run; run(['simulate', {str(colors)!r}]);"
        f"assert run(['export', {str(colors)!r}, {str(tmp_path / 'out')!r}]) == 0;"
        "assert not {'torch', 'PySide6', 'pyqtgraph'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, cwd=MAIN.parent)
