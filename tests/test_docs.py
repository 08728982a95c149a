"""The manual's commands and examples are run as they are written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import inspector
from inspector.cli import run
from inspector.cli.commands import program
from inspector.cli.help import EXAMPLES
from inspector.demo import write_demo
from tests.files import photo, read, save
from tests.formats import writers

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
TRAIN = """
from torchvision import transforms
train = transforms.Compose([transforms.Resize((64, 96)), transforms.ToTensor()])
"""
NEEDS_MORE = re.compile(r"--scheduler|--python|^doctor|<|\[")


def blocks(page, language=r"\w*"):
    return [code for kind, code in re.findall(r"```(\w*)\n(.*?)```", page, re.DOTALL) if re.fullmatch(language, kind)]


def commands_in(page):
    lines = (line for block in blocks(page) for line in block.splitlines() if line.startswith("python main.py "))
    return [line.removeprefix("python main.py ") for line in lines]


SCRIPTS = {name: commands_in(page) for name, page in PAGES.items()} | {
    f"{name} --help": list(examples) for name, examples in EXAMPLES.items() if name != "window"
}
SCRIPTS = {name: kept for name, lines in SCRIPTS.items() if (kept := [c for c in lines if not NEEDS_MORE.search(c)])}


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """The folders that the manual speaks of."""
    root = tmp_path_factory.mktemp("examples")
    write_demo(root / "demo")
    for mask in (root / "demo/masks").rglob("*.png"):
        save(root / "predictions" / mask.relative_to(root / "demo/masks"), np.roll(read(mask), 3, axis=1))
    (root / "train.py").write_text(TRAIN)
    writers.coco(root / "facades", writers.scene())
    writers.nifti(root / "Task04_Hippocampus", writers.scene())
    (root / "frames").mkdir()
    for number in range(4):
        picture = photo((256, 192 + 8 * number), number)
        save(root / f"DIV2K/DIV2K_train_HR/{number:04}.png", picture)
        save(root / f"DIV2K/DIV2K_train_LR_bicubic/X4/{number:04}x4.png", picture[::4, ::4])
        planes = np.append(photo((48, 64), number, 1).astype(int) * 4, [512] * 48 * 32)
        planes.astype("<u2").tofile(root / f"frames/{number}_64x48.yuv")
        (root / f"frames/{number}_64x48.csv").write_text("x,y,w,h\n" + "8,8,16,16\n" * (number + 1))
    return root


@pytest.fixture
def folder(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "here"))
    return Path.cwd()


@pytest.mark.parametrize("name", SCRIPTS)
def test_commands_run(name, folder, capsys):
    if "demo demo" in SCRIPTS[name]:
        shutil.rmtree("demo")
    for line in SCRIPTS[name]:
        words = shlex.split(line, comments=True)
        assert run(words) in ((0, 1) if words[0] in ("check", "simulate") else (0,)), line
        assert "Error" not in capsys.readouterr().err, line


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if "import inspector" in page])
def test_python_examples_run(name, folder):
    exec("\n".join(blocks(PAGES[name], "python")), {})
    assert len(list(folder.glob("out/masks/*/*.png"))) == (24 if "inspector.export(" in PAGES[name] else 0)


def test_the_page_of_findings_is_current():
    generated = subprocess.check_output([sys.executable, "-m", "inspector.findings"], cwd=ROOT, encoding="utf-8")
    assert PAGES["findings.md"] == generated, "run `make docs`"


def test_the_manual_names_the_whole_interface():
    options = {name for command in program.commands.values() for option in command.params for name in option.opts[:1]}
    manual = "".join(PAGES.values())
    assert [name for name in inspector.__all__ if not re.search(rf"`{name}\b", PAGES["api.md"])] == []
    assert [name for name in program.commands if f"`{name}" not in PAGES["commands.md"]] == []
    assert sorted(name for name in options if name.startswith("--") and name not in manual) == []


def test_links_lead_somewhere():
    def anchors(page):
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"\n#+ (.*)", page)}

    broken = []
    for name, page in PAGES.items():
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page):
            target = (ROOT if name == "README.md" else ROOT / "docs") / (file or name)
            if not target.exists() or (anchor and anchor not in anchors(PAGES[target.name])):
                broken.append((name, file, anchor))
    assert broken == []
