"""No output replaces an input or the user's own work, by whatever name it is reached."""

import os
from pathlib import Path

import pytest

import inspector
from inspector import DataError
from tests.files import cli, photo, save, snapshot, stripes, write_pairs

OUTPUTS = {"palette": "-o", "fix": "-o", "check": "--html", "simulate": "--code"}


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pairs(tmp_path / "data", {name: stripes([0, 1]) for name in "ab"})
    for name in "ab":
        save(tmp_path / f"photos/{name}.png", photo())
    Path("labels.csv").write_text("file,label\na.png,cat\nb.png,dog\n")
    Path("classes.txt").write_text("sky\nroad\n")
    Path("train.py").write_text("transform = Compose([ToTensor()])\n")
    Path("data/masks/a.png").rename("linked.png")
    Path("data/masks/a.png").symlink_to(tmp_path / "linked.png")
    assert cli("fix", "data", "-o", "work.inspector")[0] == 0


def alias_of(path, link):
    if link:
        link(os.path.abspath(path), "alias")
    return "alias" if link else path


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("command", OUTPUTS)
@pytest.mark.parametrize(
    ("victim", "words"),
    [
        ("labels.csv", ["photos", "--labels", "labels.csv"]),
        ("classes.txt", ["data", "--palette", "classes.txt"]),
        ("linked.png", ["data"]),
        ("data/images/b.png", ["data"]),
        ("work.inspector", ["data"]),
    ],
)
def test_no_command_replaces_an_input(tmp_path, victim, words, command, link):
    output = alias_of(victim, link)
    before = snapshot(tmp_path)
    format = ["--format", "json"] if command == "palette" else []
    status, answer = cli(command, *words, OUTPUTS[command], output, *format)
    assert (status, snapshot(tmp_path)) == (2, before)
    assert output in answer["error"]


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("option", ["--transforms", "--mask-transforms"])
def test_the_script_is_not_replaced_by_its_code(option, link):
    assert "script" in cli("simulate", "data", option, "train.py", "--code", alias_of("train.py", link))[1]["error"]


def test_dots_after_a_link_do_not_lead_into_the_dataset():
    os.symlink("data/images", "short")
    assert cli("check", "data", "--html", "short/../report.html")[0] == 2
    assert not Path("data/report.html").exists()


def test_outputs_replace_their_own_kind():
    for _ in range(2):
        for command, name in {"palette": "p.json", "check": "r.html", "simulate": "l.py"}.items():
            assert "error" not in cli(command, "data", OUTPUTS[command], name)[1]
    assert cli("palette", "data", "--palette", "p.json", "-o", "p.json")[0] == 0
    assert cli("fix", "work.inspector", "-o", "work.inspector")[0] == 0
    assert "holds a palette" in cli("check", "data", "--html", "p.json")[1]["error"]


def test_generated_code_is_kept_once_it_is_edited():
    cli("simulate", "data", "--code", "loader.py")
    mine = Path("loader.py").read_text().replace("batch_size=8", "batch_size=2")
    Path("loader.py").write_text(mine)
    assert "your own work" in cli("simulate", "data", "--code", "loader.py")[1]["error"]
    assert Path("loader.py").read_text() == mine


def test_an_export_does_not_replace_the_files_that_its_samples_link_to(tmp_path):
    inspector.export("data", "out")
    Path("data/masks/b.png").unlink()
    Path("data/masks/b.png").symlink_to(tmp_path / "out/masks/b.png")
    with pytest.raises(DataError, match=r"holds a file of the dataset .*b\.png"):
        inspector.export("data", "out", overwrite=True, size=(4, 4))


def test_an_export_does_not_replace_its_palette_unless_it_writes_it_again():
    inspector.export("data", "out", palette="classes.txt")
    mapping = Path("out/mapping.json").read_bytes()
    with pytest.raises(DataError, match="holds the palette"):
        inspector.export("data", "out", overwrite=True, palette="out/palette.json")
    inspector.export("data", "out", overwrite=True, palette="out/mapping.json")
    assert Path("out/mapping.json").read_bytes() == mapping
