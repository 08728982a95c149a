"""What programs and stored files can rely on. The files here may gain entries, and never lose or change one."""

import inspect
import json
import shutil
import typing
from pathlib import Path

import pytest

import inspector
from inspector import LabelClass, Palette
from inspector.cli.commands import program
from inspector.project.file import load_project, save_project
from tests.files import BLACK, BLUE, GREEN, RED, cli, read, stripes, write_pairs

HERE = Path(__file__).parent
PROMISED = json.loads((HERE / "interface.json").read_text())
PALETTE = Palette.of([LabelClass(0, "road", RED, (RED,)), LabelClass(1, "vélo", BLUE, (BLUE, GREEN))], [BLACK])


def parameters(function):
    """Those that can be given by position, in order; and all that can be given by name."""
    own = inspect.signature(function).parameters.values()
    named = [one.name for one in own if one.kind != one.VAR_KEYWORD]
    for one in (one for one in own if one.kind == one.VAR_KEYWORD):
        named += typing.get_args(eval(one.annotation, function.__globals__))[0].__annotations__
    return [one.name for one in own if one.kind == one.POSITIONAL_OR_KEYWORD], named


def results(data, out):
    return {
        "Dataset": inspector.open(data),
        "Scan": inspector.scan(data),
        "Report": inspector.check(data),
        "Finding": inspector.check(data)[0],
        "Comparison": inspector.compare(data, data / "masks"),
        "Review": inspector.review(data, model="none"),
        "Simulation": inspector.simulate(data),
        "Export": inspector.export(data, out),
        "Explanation": inspector.explain("IndexError: Target 255 is out of bounds."),
        "Palette": PALETTE,
        "LabelClass": PALETTE.classes[0],
    }


def answers(data, folder):
    commands = {
        "demo": [folder / "demo"],
        "scan": [data],
        "check": [data],
        "fix": [data, "-o", folder / "fixed.inspector"],
        "find": [data],
        "mark": [data, "a", "-o", folder / "marked.inspector", "--review"],
        "compare": [data, "--predictions", data / "masks"],
        "review": [data, "--model", "none"],
        "palette": [data, "-o", folder / "palette.json"],
        "simulate": [data],
        "export": [data, folder / "exported"],
        "explain": ["IndexError: Target 255 is out of bounds."],
        "cache": [],
    }
    return {name: cli(name, *arguments)[1] for name, arguments in commands.items()}


def options(command):
    names = (name for option in command.params for name in (*option.opts, *option.secondary_opts))
    return sorted(name for name in names if name.startswith("-"))


def test_the_public_names():
    assert sorted(inspector.__all__) == PROMISED["names"]


@pytest.mark.parametrize("name", PROMISED["functions"])
def test_functions_keep_their_parameters(name):
    positional, named = parameters(eval(name, {key: getattr(inspector, key) for key in inspector.__all__}))
    promised = PROMISED["functions"][name]
    assert positional[: len(promised["positional"])] == promised["positional"]
    assert set(promised["named"]) <= set(named)


def test_results_keep_their_attributes_and_have_short_reprs(colors, tmp_path):
    for name, result in results(colors, tmp_path / "out").items():
        assert type(result) is getattr(inspector, name)
        assert [one for one in PROMISED["attributes"][name] if not hasattr(result, one)] == []
        assert name in repr(result)
        assert len(repr(result)) < 300


def test_the_parts_of_results_keep_their_attributes_and_keys(colors, tmp_path):
    (tmp_path / "train.py").write_text("import torch\nsamples = [(torch.ones(3, 4, 4), 0)] * 2")
    simulation, checkup = inspector.simulate(colors), inspector.doctor()
    parts = {
        "sample": inspector.open(colors).samples[0],
        "found sample": inspector.find(colors)[0],
        "value": inspector.scan(colors).values[0],
        "failure": simulation.first_failure,
        "shape": simulation.shapes[0],
        "decision": inspector.scan(write_pairs(tmp_path / "binary", {"a": stripes([0, 255])})).decisions[0],
        "applied fix": inspector.fix(colors, tmp_path / "fixed.inspector")[0],
        "own Dataset": inspector.simulate_source(f"{tmp_path / 'train.py'}:samples"),
        "finding": inspector.check(colors)[0],
        "checkup": checkup,
        "check": checkup.checks[0],
    }
    for name, promised in PROMISED["inner_attributes"].items():
        assert [one for one in promised if not hasattr(parts[name], one)] == [], name
    documents = {"fix": simulation.to_json()["fixes"][0], "remedy": parts["finding"].to_json()["remedies"][0]}
    for name, promised in PROMISED["inner_keys"].items():
        assert set(promised) <= set(documents.get(name) or parts[name].to_json()), name
    assert isinstance(parts["applied fix"], str)


def test_a_report_is_a_sequence_of_findings(colors):
    report = inspector.check(colors)
    assert list(report) == [report[at] for at in range(len(report))] == list(report.findings) != []


def test_a_refused_export_is_a_data_error(colors, tmp_path):
    (colors / "masks/a.png").write_bytes(b"")
    with pytest.raises(inspector.DataError, match=r"a\.png") as refusal:
        inspector.export(colors, tmp_path / "out")
    assert isinstance(refusal.value, inspector.InspectorError)
    assert list(inspector.scan(colors).errors) == [str(colors / "masks/a.png")]


def test_commands_keep_their_options_and_keys(colors, tmp_path):
    for name, promised in PROMISED["options"].items():
        assert set(promised) <= set(options(program.commands[name])), name
    for name, answer in answers(colors, tmp_path).items():
        assert set(PROMISED["keys"][name]) <= set(answer), name


def test_version_1_of_the_palette_file():
    assert Palette.load(HERE / "palette-1.json") == PALETTE


def test_version_1_of_the_project_file(colors, tmp_path):
    path = shutil.copy(HERE / "project-1.inspector", tmp_path)
    save_project(load_project(path), tmp_path / "again.inspector")
    stored, again = (json.loads(Path(file).read_text("utf-8")) for file in (path, tmp_path / "again.inspector"))
    for key, part in stored.items():
        assert again[key] == part if not isinstance(part, dict) else again[key].items() >= part.items(), key
    assert inspector.simulate(path).shapes[0].image == (3, 6, 9)
    assert inspector.export(path, tmp_path / "out").samples == 2
    assert read(tmp_path / "out/masks/c.png").tolist() == [[0, 1, 1]] * 2


def test_version_2_of_the_palette_file():
    palette = Palette.load(HERE / "palette-2.json")
    assert (palette, palette.member_names) == (PALETTE, {BLUE: "bicycle", GREEN: "tandem", BLACK: "void"})


def test_version_2_of_the_project_file(colors, tmp_path):
    path = shutil.copy(HERE / "project-2.inspector", tmp_path)
    (sample,) = inspector.find(path, tag="night", reviewed=True, split="val")
    assert (sample.name, sample.note) == ("b", "Trop sombre")
    simulation = inspector.simulate(path)
    assert (simulation.shapes[0].image, simulation.to_json()["unknown_steps"]) == ((3, 6, 9), ["Mine()"])
    assert "old-transform" in [finding.code for finding in simulation.findings]
    assert inspector.export(path, tmp_path / "out").splits == {"train": 1, "val": 1}
    assert Palette.load(tmp_path / "out/mapping.json").member_names[GREEN] == "tandem"


@pytest.mark.parametrize("name", ["project-1.inspector", "project-2.inspector"])
def test_a_stored_project_can_be_changed_in_every_field(colors, tmp_path, name):
    path = shutil.copy(HERE / name, tmp_path)
    stored = load_project(path)
    new = type(stored)(stored.source)
    assert stored.changed(stored.change_to(new)) == new
    assert new.changed(new.change_to(stored)) == stored
    assert inspector.fix(path, path, exclude=["a"])
