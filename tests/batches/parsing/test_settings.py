"""A setting that the script changes is either followed to its new value, or marked as a guess."""

import pytest

import inspector
from inspector.batches.parsing import parse_pipeline, read_pipeline
from tests.batches.parsing.reading import TORCHVISION, notes_in, steps_in
from tests.files import stripes, write_pairs

CLASS = "class Settings:\n    size = 1\n"
OPTION = "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--size', type=int, default=1)\n"


def script_with(before, size):
    return f"{TORCHVISION}{before}\nsteps = T.Compose([T.Pad({size})])"


@pytest.mark.parametrize(
    ("before", "size"),
    [
        (CLASS + "for key, value in dict(size=2).items():\n    setattr(Settings, key, value)", "Settings.size"),
        (CLASS + "cfg = Settings()\ncfg.__dict__.update(size=2)", "cfg.size"),
        (CLASS + "cfg = Settings()\nvars(cfg)['size'] = 2", "cfg.size"),
        ("from functools import partial\ndef scaled(a, b=1):\n    return a * b\nf = partial(scaled, b=2)", "f(1)"),
        (
            "from dataclasses import dataclass\n@dataclass\nclass Base:\n    size: int = 1\n"
            "@dataclass\nclass Own(Base):\n    rate: float = 0.1\ncfg = Own(2)",
            "cfg.size",
        ),
        (OPTION + "args = parser.parse_args(['--size', '2'])", "args.size"),
        (OPTION + "words = '--size=2'.split()\nargs = parser.parse_args(args=words)", "args.size"),
        (OPTION + "args = parser.parse_args([])", "args.size"),
        (CLASS + "print(Settings)", "Settings.size"),
        (CLASS + "name = 'size'.join('')\nsetattr(Settings, name, 5)\nSettings.size = 2", "Settings.size"),
    ],
)
def test_a_change_that_can_be_followed_gives_what_python_gives(before, size):
    names = {}
    exec(before, names)
    assert steps_in(script_with(before, size)) == f"Pad({eval(size, names)})"
    assert notes_in(script_with(before, size)) == []


@pytest.mark.parametrize(
    ("before", "size"),
    [
        (CLASS + "for key, value in load().items():\n    setattr(Settings, key, value)", "Settings.size"),
        (CLASS + "cfg = Settings()\ncfg.__dict__.update(load())", "cfg.size"),
        (CLASS + "from own import apply_overrides\napply_overrides(Settings)", "Settings.size"),
        (
            "def change(own, new):\n    for k in new: own[k] = new[k]\ncfg = {'size': 1}\nchange(cfg, load())",
            "cfg['size']",
        ),
        ("cfg = {'data': {'size': 1}}\ncfg.update(load())", "cfg['data']['size']"),
        ("try:\n    import own\n    size = 1\nexcept ImportError:\n    size = 2", "size"),
        (OPTION + "parser.set_defaults(**load())\nargs = parser.parse_args()", "args.size"),
        (OPTION + "args = parser.parse_args()\nvars(args).update(load())", "args.size"),
    ],
)
def test_any_other_change_is_a_guess_that_a_value_settles(before, size):
    script = script_with(before, size)
    assert (steps_in(script), len(notes_in(script))) == ("Pad(1)", 1)
    assert list(read_pipeline(script).open_values) == [size]
    assert (steps_in(script, values={size: 2}), notes_in(script, values={size: 2})) == ("Pad(2)", [])


def test_a_partial_that_the_script_never_calls_keeps_its_arguments():
    script = (
        "from functools import partial\ndef make(size=1):\n    return Compose([Pad(size)])\nf = partial(make, size=2)"
    )
    assert steps_in(script) == "Pad(2)"


def test_an_attribute_of_a_step_replaces_its_argument():
    assert steps_in("t = T.Compose([T.RandomCrop(32)])\nt.transforms[0].size = (8, 9)") == "RandomCrop((8, 9))"


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("OwnCompose(T.Compose)", "super().__init__([T.Pad(1), *extra])"),
        ("Training(T.Compose)", "super().__init__([T.Pad(1), *extra])"),
        ("OwnCompose()", "self.transforms = [T.Pad(1)] + extra"),
    ],
)
def test_a_compose_of_the_script_keeps_the_steps_that_it_adds(header, body):
    name = header.partition("(")[0]
    script = f"{TORCHVISION}class {header}:\n    def __init__(self, extra):\n        {body}\nt = {name}([T.Pad(2)])"
    pipeline = parse_pipeline(script)
    assert (str(pipeline), pipeline.choice) == ("Pad(1), Pad(2)", None)


def test_swapped_letters_are_a_misspelling():
    assert "Did you mean Resize?" in read_pipeline("Rezise((32, 32))").problems[0]


@pytest.fixture
def data(tmp_path):
    return write_pairs(tmp_path / "data", dict.fromkeys("ab", stripes([0, 1])))


def findings_of(data, code, **options):
    return {finding.code: finding for finding in inspector.simulate(data, code, **options).findings}


def test_a_value_that_matches_nothing_is_a_warning_with_the_names(data):
    script = script_with(CLASS, "Settings.size")
    finding = findings_of(data, script, values={"Settings.sise": 2})["unused-value"]
    assert finding.severity == "warning"
    assert "Did you mean Settings.size? The steps read Settings.size." in finding.message
    assert "unused-value" not in findings_of(data, script, values={"Settings.size": 2})


def test_a_value_for_the_masks_code_alone_is_used(data):
    assert "unused-value" not in findings_of(data, "Pad(1)", mask_transforms="Pad(width)", values={"width": 1})


@pytest.mark.parametrize(
    ("code", "option"),
    [
        ("import cfg\nv2.Compose([v2.CenterCrop(cfg.size)])", "--set cfg.size=VALUE"),
        ("a = v2.Compose([v2.Pad(1)])\nb = v2.Compose([v2.Pad(2)])", "--pipeline"),
        ("from own import TwoViews\ntransform = TwoViews(v2.Compose([v2.Pad(1)]))", "--source"),
    ],
)
def test_the_advice_fits_the_kind_of_guess(data, code, option):
    fix = findings_of(data, code)["assumed-value"].fix
    assert option in fix
    assert fix.count("--") == 1
