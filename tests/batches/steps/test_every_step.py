"""All steps against the real libraries. INSPECTOR_TEST_CASES sets how many pipelines are drawn."""

import json
import os
import random

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.stats import binomtest

import inspector
from inspector.batches.predicting.transforming import Transformer
from inspector.batches.run.surveys.transforms import signatures
from inspector.batches.steps import DIALECTS, STEP_TYPES
from inspector.batches.steps.survey import surveyed
from tests.batches.steps.drawing import built, draw_pipeline, real_run, require

pytestmark = pytest.mark.filterwarnings("ignore")

DRAWS = 24
STRENGTHS = ("max_value", "max_pixel_value", "std", "scale", "sigma", "sharpness_factor", "saturation", "contrast")


def is_nonsense(name, value):
    """The libraries take some values that mean nothing, such as a size of 0, and we refuse them."""
    numbers = value if isinstance(value, tuple) else (value,)
    if name.endswith("size"):
        return min(numbers) < 1
    if name in STRENGTHS:
        return min(numbers) < 0 or not any(numbers)
    return name == "antialias" or (name == "distortion_scale" and max(numbers) > 1)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_steps_and_their_signatures_are_the_librarys(dialect):
    """If this fails after an upgrade, run `make surveys`, and describe the new steps."""
    require(dialect)
    real = json.loads(json.dumps(signatures(dialect)))
    assert {name: entry["parameters"] for name, entry in surveyed()["steps"][dialect].items()} == real
    assert STEP_TYPES[dialect].keys() == real.keys() | {"Unknown"}


def write_sample(draw, root, dialect, code):
    """Writes one pair, and returns a function that loads it as the user's code would."""
    size, noise = (draw.randint(24, 44), draw.randint(24, 44)), np.random.default_rng(0)
    kinds = {(3, "uint8"): 12, (1, "uint8"): 3, (4, "uint8"): 2, (1, "uint16"): 1, (1, "float32"): 1}
    channels, dtype = draw.choices(list(kinds), list(kinds.values()))[0]
    pixels = (noise.random((*size, channels)).squeeze() * (1 if dtype == "float32" else 255)).astype(dtype)
    mask = noise.integers(0, 2, size, dtype=np.uint8)
    for path, array in ((root / "images" / "a.tif", pixels), (root / "masks" / "a.png", mask)):
        path.parent.mkdir()
        Image.fromarray(array).save(path)
    if dialect == "albumentations":
        return lambda: {"image": pixels.copy(), "mask": mask.copy()}
    if code.startswith("ToPILImage"):
        return pixels.copy
    return lambda: Image.open(root / "images" / "a.tif").copy()


def real_results(code, dialect, load):
    """The shape or the exception of each draw."""
    try:
        compose = built(code, dialect)
    except Exception as error:
        return [error] * DRAWS
    results = []
    for seed in range(DRAWS):
        torch.manual_seed(seed)
        random.seed(seed)
        try:
            if dialect == "albumentations":
                compose.set_random_seed(seed)
                for number, step in enumerate(compose.transforms):  # Or all steps would draw the same numbers.
                    step.set_random_seed(1000 * seed + number + 100_000)
            results.append(shape_of(compose(**load())["image"] if dialect == "albumentations" else compose(load())))
        except Exception as error:
            results.append(error)
    return results


def shape_of(image):
    if isinstance(image, tuple):
        return shape_of(image[0])
    if torch.is_tensor(image):
        return tuple(image.shape)
    height, width, channels = np.atleast_3d(np.asarray(image)).shape
    return (channels, height, width)


def is_possible(shape, shapes, steps):
    """Random sizes are predicted on a grid, and those that the prediction calls estimates only by their channels."""
    if not any(step.type.random_size(step.arguments) and not step.type.swaps_sides for step in steps):
        return shape in shapes
    if not shapes:  # A random size has happened to be the image's own, so the resize that raises was skipped.
        return True
    if any(step.type.roughly(step.arguments) for step in steps):
        return shape[0] in {own[0] for own in shapes}
    return all(
        min(axis) - 0.1 * max(axis) - 1 <= side <= 1.1 * max(axis) + 1
        for side, *axis in zip(shape, *shapes, strict=True)
    )


def has_estimated_chance(step):
    reactions = step.type.behavior.reactions.values()
    return step.type.moves_image_alone or step.type.random_size(step.arguments) or any(r.share < 1 for r in reactions)


def is_documented_exception(simulation, errors):
    """The manual lists these among the ways in which the prediction can differ."""
    pipeline = simulation.setup.pipeline
    makes_tensor = any(step.name == "ToTensorV2" for step in pipeline.walk())
    for risk in simulation.risks:
        if "Fill value must" in risk.error or (makes_tensor and risk.place and pipeline.step_at(risk.place).geometric):
            return True
    if errors and "lam value" in str(errors[0]):  # ShotNoise has met a negative pixel.
        return "range-clipped" in [finding.code for finding in simulation.findings]
    return any(step.name == "ToPILImage" and step.type.roughly(step.arguments) for step in simulation.setup.steps)


@pytest.mark.parametrize("seed", range(int(os.environ.get("INSPECTOR_TEST_CASES", "200"))))
def test_what_can_happen_is_what_the_library_does(tmp_path, seed):
    draw, dialect = random.Random(seed), ("v1", "v2", "albumentations", "albumentations")[seed % 4]
    require(dialect)
    drawn = draw_pipeline(draw, dialect)
    load = write_sample(draw, tmp_path, dialect, drawn.code)
    real = real_results(drawn.code, dialect, load)
    errors = [result for result in real if isinstance(result, Exception)]
    try:
        simulation = inspector.simulate(tmp_path, drawn.code, dialect=dialect, cache=False)
    except inspector.InspectorError as refusal:
        assert errors or any(is_nonsense(name, value) for _, name, value in drawn.changed), (drawn.code, refusal)  # noqa: PT017
        return

    # Torchvision's steps are compared on the image alone. The test against a DataLoader has the masks.
    setup = simulation.setup
    image, mask = setup.scan.headers(0)
    transformer = Transformer(setup.training)
    prospects = transformer.prospects(image, mask if dialect == "albumentations" else None, False)
    shapes, chance = {result.image.shape for result in prospects.results}, min(1, sum(prospects.faults.values()))
    case = (drawn.code, image.shape, image.dtype, errors[:1], list(prospects.faults)[:1])
    if is_documented_exception(simulation, errors):
        return
    assert chance or not errors, case
    slack = 0.25 if any(map(has_estimated_chance, setup.steps)) else 0
    assert binomtest(len(errors), DRAWS, min(1, chance + slack), "greater").pvalue > 1e-6, case
    assert binomtest(len(errors), DRAWS, max(0, chance - slack), "less").pvalue > 1e-6, case
    assert all(is_possible(own, shapes, setup.steps) for own in real if not isinstance(own, Exception)), (
        *case,
        shapes,
        real,
    )

    observed = real_run(simulation)
    prospects = transformer.prospects(image, mask, False)
    raised = [stop.error for stop in observed.stops.values() if stop.stage == "transform"]
    assert prospects.faults or not raised, (*case, raised)
    assert all(
        is_possible(own, {one.image.shape for one in prospects.results}, setup.steps)
        for own, _ in observed.shapes.values()
    ), case
