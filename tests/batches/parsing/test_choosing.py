"""Of several pipelines, the one for training is taken, and the choice is stated."""

import pytest

from inspector import InspectorError
from inspector.batches.parsing import parse_pipeline, read_pipeline
from inspector.cli import run
from tests.batches.parsing.reading import steps_in
from tests.files import cli, stripes, write_pairs

BOTH = "t = {\n'val': Compose([Pad(2)]),\n'train': Compose([Pad(1)])}\nfor_masks = Compose([Pad(3)])"


@pytest.mark.parametrize(
    "script",
    [
        BOTH,
        "val_tf = Compose([Pad(2)])\ntrain_tf = Compose([Pad(1)])",
        "def valid_transforms():\n  return Compose([Pad(2)])\ndef train_transforms():\n  return Compose([Pad(1)])",
        "def make(phase):\n  if phase != 'train':\n    return Compose([Pad(2)])\n  return Compose([Pad(1)])",
        "def make(is_train=False):\n  return Compose([Pad(1) if is_train else Pad(2)])",
        "def make(n):\n  return Compose([Pad(n)])\ntest_tf = make(2)\ntrain_tf = make(1)",
        "a = Compose([Pad(2)])\nb = Compose([Pad(1)])\nMNIST(train=False, transform=a)\nMNIST(train=True, transform=b)",
        "a = ImageFolder('data/val', Compose([Pad(2)]))\nb = ImageFolder('data/train', Compose([Pad(1)]))",
        "def make(split):\n  match split:\n    case 'val': return Compose([Pad(2)])\n"
        "    case 'train': return Compose([Pad(1)])",
        "class M:\n  def make(self, n): return Compose([Pad(n)])\n  def val_dataloader(self): self.make(2)\n"
        "  def train_dataloader(self): self.make(1)",
        "inverse = Compose([Pad(2)])\ntransform = Compose([Pad(1)])",
    ],
)
def test_the_training_pipeline_is_taken(script):
    pipeline = parse_pipeline(script)
    assert (str(pipeline), pipeline.choice.code) == ("Pad(1)", "pipeline")
    assert "Pad(2)" in [steps_in(script, choice=other) for other in pipeline.choice.others]


def test_a_name_makes_the_choice_sure_and_random_steps_do_not():
    assert parse_pipeline(BOTH).choice.sure
    choice = parse_pipeline("a = Compose([Pad(2)])\nb = Compose([RandomCrop(1)])").choice
    assert (choice.chosen, choice.sure) == ("b (line 2)", False)


def test_one_pipeline_is_no_choice():
    assert parse_pipeline("steps = [Pad(1)]\nt = Compose(steps)").choice is None


@pytest.mark.parametrize("choice", ["val", 2, "2", "val (line 2)"])
def test_another_is_chosen_by_name_or_line(choice):
    pipeline = parse_pipeline(BOTH, choice=choice)
    assert (str(pipeline), pipeline.choice) == ("Pad(2)", None)


def test_a_pipeline_in_a_call_has_the_name_of_its_statement():
    script = "first = Folder(a, Compose([Pad(1)]))\nsecond = Folder(b, Compose([Pad(2)]))"
    assert read_pipeline(script).titles == ["first (line 1)", "second (line 2)"]


def test_a_wrong_choice_lists_the_pipelines():
    with pytest.raises(InspectorError, match=r"val \(line 2\), train \(line 3\).*--pipeline"):
        parse_pipeline(BOTH, choice="other")


def test_a_problem_in_another_pipeline_stops_nothing():
    assert steps_in("val = Compose([Resiz(2)])\ntrain = Compose([Pad(1)])") == "Pad(1)"


def test_the_command_states_its_choices(tmp_path, capsys):
    data = write_pairs(tmp_path / "data", dict.fromkeys("ab", stripes([0, 1])))
    _, answer = cli("simulate", data, "--transforms", BOTH, "--mask-transforms", BOTH)
    assert [(one["chosen"], one["option"]) for one in answer["decisions"][-2:]] == [
        ("train (line 3)", "--pipeline"),
        ("for_masks (line 4)", "--mask-pipeline"),
    ]
    run(["simulate", str(data), "--transforms", BOTH])
    printed = " ".join(capsys.readouterr().out.split())
    assert "Taken: train (line 3)." in printed
    assert "--pipeline NAME|LINE you can take val (line 2), for_masks (line 4)." in printed


def test_the_command_answers_a_condition(tmp_path):
    data = write_pairs(tmp_path / "data", dict.fromkeys("ab", stripes([0, 1])))
    code = "import cfg\nCompose([Pad(1) if cfg.depth >= 3 else Pad(2)])"
    assert cli("simulate", data, "--transforms", code, "--set", "cfg.depth >= 3=false")[1]["transforms"] == "Pad(2)"


def test_steps_for_whole_batches_are_no_pipeline_for_samples():
    script = "train_mix = v2.Compose([v2.RandomChoice([v2.CutMix(), v2.MixUp()])])\ntf = v2.Compose([v2.Resize(8)])"
    assert str(parse_pipeline(script)) == "Resize(8)"


NAMED = "train_tf = Compose([Pad(2)])\nval_tf = Compose([Pad(1)])\ntrain_set = Data(root, val_tf)\n"


def test_use_outranks_a_name_that_is_never_used():
    pipeline = parse_pipeline(NAMED)
    assert (str(pipeline), pipeline.choice.sure) == ("Pad(1)", False)


def test_a_name_against_the_use_is_a_guess():
    assert not parse_pipeline(NAMED + "val_set = Data(root, train_tf)").choice.sure


def test_a_training_set_against_a_validation_set_is_no_guess():
    pipeline = parse_pipeline("self.val_ds = Data(Compose([Pad(2)]))\nself.train_ds = Data(Compose([Pad(1)]))")
    assert (str(pipeline), pipeline.choice.sure) == ("Pad(1)", True)


def test_no_pipeline_is_dropped_in_silence():
    script = "\n".join(f"t{number} = Compose([Pad({number})])" for number in range(201))
    assert "more than 200 pipelines" in read_pipeline(script).problems[0]
