"""A result says where it rests on an unknown step, a guess or an imitation."""

import pytest

import inspector
from inspector.batches import sentences
from inspector.batches.run import samples
from inspector.batches.steps import STEP_TYPES
from tests.batches.steps.drawing import example_of, real_run, require
from tests.files import cli, stripes, write_pairs


@pytest.fixture
def data(tmp_path):
    return write_pairs(tmp_path, {name: stripes([0, 1], (230, 250)) for name in "ab"})


def codes(simulation):
    return [finding.code for finding in simulation.findings]


def test_an_unknown_step_keeps_the_shape_and_the_verdict_says_so(data):
    code = "Resize((8, 12)), Hair(0.5), lambda x: x.flip(0)"
    status, answer = cli("simulate", data, "--transforms", code)
    assert (status, answer["shapes"][0]["image"]) == (0, [3, 8, 12])
    assert answer["unknown_steps"] == ["Hair(0.5)", "lambda x: x.flip(0)"]
    assert (
        answer["verdict"] == "The only batch passes. This rests on the assumption that Hair, a lambda keep the shape."
    )
    assert "--source" in answer["findings"][0]["fix"]
    assert cli("simulate", data, "--transforms", code, "--strict")[0] == 1


def test_an_unknown_step_can_be_given_its_result(data):
    simulation = inspector.simulate(data, "Unknown('Tiles()', channels=6, size=(8, 12))")
    assert simulation.verdict.endswith("the assumption that Tiles gives 8 × 12 pixels and 6 channels.")
    assert real_run(simulation).shapes == simulation.outcome.shapes == dict.fromkeys([0, 1], ((6, 8, 12), (8, 12)))


@pytest.mark.parametrize(
    "code",
    [
        "Mine(), Normalize((0.5,), (0.5,))",
        "ToTensor(), Mine(), ToTensor()",
        "v2.ToImage(), Mine(), v2.Normalize((0.5,), (0.5,)), v2.RandomErasing(1)",
        "A.Normalize(), Mine(), A.CLAHE(p=1)",
        "Mine(), A.ToTensorV2()",
    ],
)
def test_no_failure_is_made_up_from_the_type_after_an_unknown_step(data, code):
    simulation = inspector.simulate(data, code)
    assert (codes(simulation), real_run(simulation).stops) == (["unknown-step"], {})


def test_a_fault_behind_an_unknown_step_is_still_found(data):
    assert "transform-fails" in codes(inspector.simulate(data, "Mine(), RandomCrop(999)"))
    assert "range-clipped" in codes(inspector.simulate(data, "Mine(), A.Normalize(), A.RandomBrightnessContrast()"))


def test_translated_code_is_not_said_to_run_today(data):
    simulation = inspector.simulate(data, "A.RandomBrightness(), A.Cutout()")
    assert (codes(simulation), "today's library may refuse it" in simulation.verdict) == (["old-transform"], True)


def test_a_guessed_pipeline_is_a_warning(data):
    script = "one = Compose([Resize((8, 8))])\nother = Compose([Resize((9, 9))])"
    simulation = inspector.simulate(data, script)
    assert (codes(simulation), "rests on a guess" in simulation.verdict) == (["assumed-value"], True)
    assert codes(inspector.simulate(data, script, pipeline="other")) == []


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("library", ["v1", "v2", "albumentations", "imitated"])
def test_every_step_runs_as_predicted(data, monkeypatch, library):
    require(library)
    if library == "imitated":
        monkeypatch.setattr(samples, "has_albumentations", lambda: False)
    for kind in STEP_TYPES["albumentations" if library == "imitated" else library].values():
        simulation = inspector.simulate(data, example_of(kind), dialect=kind.dialect, collate="pad")
        observed = real_run(simulation)
        assert observed.stops.keys() == simulation.outcome.stops.keys(), kind.name
        if not any(step.type.random_size(step.arguments) for step in simulation.setup.steps):
            assert observed.shapes == simulation.outcome.shapes, kind.name


def test_an_imitation_is_called_one(data, monkeypatch):
    monkeypatch.setattr(sentences, "has_albumentations", lambda: False)
    assumptions = inspector.simulate(data, "A.HorizontalFlip(), A.CLAHE(), A.GaussNoise()").assumptions
    assert "is not installed" in assumptions
    assert "leave out the effect of CLAHE, GaussNoise." in assumptions
