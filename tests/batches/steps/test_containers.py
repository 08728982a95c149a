"""The chances through containers, against counting what the real libraries do."""

import random
from dataclasses import replace

import pytest
import torch
from PIL import Image
from scipy.stats import binomtest

import inspector
from inspector.batches.fixes import keywords_of
from inspector.batches.parsing import parse_pipeline
from inspector.batches.pipeline import Note
from inspector.dataset import Source
from inspector.project.file import load_project, save_project
from inspector.project.model import Project
from tests.batches.steps.drawing import built, real_run, require
from tests.files import cli, photo, stripes, write_pairs

SIZE, DRAWS = (16, 24), 600
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def data(tmp_path):
    return write_pairs(tmp_path / "data", {name: stripes([0, 1], SIZE) for name in "abcd"})


def real_failures(code, dialect):
    compose, failures = built(code, dialect), 0
    torch.manual_seed(0)
    random.seed(0)
    for _ in range(DRAWS):
        try:
            compose(image=photo(SIZE)) if dialect == "albumentations" else compose(Image.fromarray(photo(SIZE)))
        except Exception:
            failures += 1
    return failures


BAD, FINE = "RandomCrop(99, 99", "Blur(p=0.5)"


@pytest.mark.parametrize(
    ("dialect", "code", "chance"),
    [
        ("v1", "RandomApply([RandomCrop(99)], p=0.3)", 0.3),
        ("v1", "RandomChoice([RandomCrop(99), Grayscale(3), RandomInvert()])", 1 / 3),
        ("v2", "RandomChoice([RandomCrop(99), RandomInvert()], p=[1, 4])", 0.2),
        ("v1", "RandomOrder([Resize((30, 30)), RandomCrop(20)])", 0.5),
        ("v2", "RandomApply([RandomChoice([RandomCrop(99), Identity()])], p=0.6)", 0.3),
        ("v2", "RandomApply([Resize((8, 8))], p=0.25), RandomCrop(12)", 0.25),
        ("albumentations", f"{BAD}, p=0.4)", 0.4),
        ("albumentations", f"OneOf([{BAD}, p=0.25), {FINE}], p=0.9)", 0.3),
        ("albumentations", f"OneOf([OneOf([{BAD}), {FINE}], p=0.1), Blur(p=0.1)], p=1)", 1 / 3),
        ("albumentations", f"SomeOf([{BAD}, p=0.6), {FINE}, {FINE}], n=2)", 0.4),
        ("albumentations", f"SomeOf([{BAD}), {FINE}], n=2, replace=True)", 0.75),
        ("albumentations", f"Sequential([{FINE}, {BAD}, p=0.5)], p=0.8)", 0.4),
        ("albumentations", f"Compose([{BAD})], p=0.3), {FINE}", 0.3),
        ("albumentations", f"OneOrOther({FINE}, {BAD}, p=0.1), p=0.7)", 0.3),
        ("albumentations", "RandomOrder([Resize(30, 30), RandomCrop(20, 20)], n=2)", 0.5),
        ("albumentations", "RandomRotate90(p=0.6), CenterCrop(10, 20)", 0.3),
    ],
)
def test_the_chance_of_raising_is_the_librarys(data, dialect, code, chance):
    require(dialect)
    simulation = inspector.simulate(data, code, dialect=dialect, batch_size=1)
    (risk,) = simulation.risks
    assert risk.chance == pytest.approx(chance, abs=0.002)
    assert binomtest(real_failures(code, dialect), DRAWS, chance).pvalue > 1e-6
    assert simulation.failure_chance == pytest.approx(1 - (1 - chance) ** 4, abs=0.005)
    assert real_run(simulation).stops.keys() == simulation.outcome.stops.keys()


def test_a_rare_branch_is_an_error_even_if_no_sample_takes_it(data):
    code = "A.OneOf([A.Blur(), A.Sequential([A.ToFloat(), A.RandomCrop(99, 99)])], p=0.002)"
    status, answer = cli("simulate", data, "--transforms", code)
    assert (status, answer["failing_batches"]) == (1, 0)
    assert [(risk["step"], risk["chance"]) for risk in answer["risks"]] == [
        ("RandomCrop in Sequential in OneOf", 0.001)
    ]
    assert answer["verdict"].endswith("only with this seed: an epoch fails with a chance of 0.40%.")
    assert "raises in 0.10% of the draws" in answer["findings"][0]["message"]


def test_a_branch_that_changes_the_size_fails_the_stacking_by_chance(data):
    simulation = inspector.simulate(data, "A.Transpose(p=0.1)", batch_size=2)
    assert simulation.failure_chance == pytest.approx(1 - (0.1**2 + 0.9**2) ** 2)
    assert "Transpose swaps height and width" in simulation.findings[0].message
    assert inspector.simulate(data, "A.Resize(8, 8), A.Transpose(p=0.1)", batch_size=2).failure_chance == 0


def test_a_turn_is_not_blamed_for_sizes_that_differ_without_it(tmp_path):
    root = write_pairs(tmp_path, {"a": stripes([0, 1], (16, 24)), "b": stripes([0, 1], (16, 30))})
    assert inspector.simulate(root, "A.RandomRotate90()").findings[0].message.startswith("The images have different")


def test_a_fix_reaches_into_a_container(data):
    simulation = inspector.simulate(data, "A.OneOf([A.RandomCrop(20, 20), A.Resize(20, 20)], p=1)")
    fix = next(fix for _, fix in simulation.fixes if fix.title == "Pad small images")
    fixed = inspector.simulate(data, **keywords_of(fix))
    assert (fixed.ok, fixed.failure_chance, real_run(fixed).stops) == (True, 0, {})


def test_labels_are_damaged_by_any_branch(data):
    code = "A.OneOf([A.Blur(), A.Resize(16, 24), A.Rotate(mask_interpolation=1)], p=0.001)"
    assert "mask-blended" in [finding.code for finding in inspector.simulate(data, code, classes=2).findings]


def test_a_project_keeps_nested_steps_their_notes_and_those_switched_off(data, tmp_path):
    code = "A.Compose([A.OneOf([A.Blur(), A.Sequential([Mine(), A.Flip()], p=0.2)])], is_check_shapes=False)"
    pipeline = parse_pipeline(code)
    blur = replace(pipeline.step_at((0, 0)), enabled=False, notes=(Note("guess", "A guess.", "p"),))
    pipeline = pipeline.with_step((0, 0), blur)
    save_project(Project(Source(str(data)), pipeline=pipeline), tmp_path / "work.inspector")
    assert load_project(tmp_path / "work.inspector").pipeline == pipeline
