import random

import pytest

import inspector
from inspector.batches.protocol import RunRequest
from inspector.batches.remedies import pipeline_remedies
from inspector.batches.run.epoch import run_epoch
from tests.batches.truth import Pairs, real_failures
from tests.files import BLUE, RED, photo, stripes, write_pairs


def random_step(draw):
    size = draw.choice([draw.randint(4, 24), (draw.randint(4, 24), draw.randint(4, 24))])
    mode = draw.choice(["constant", "edge", "reflect"])
    return draw.choice(
        [
            f"Resize({size})",
            f"Resize({draw.randint(4, 12)}, max_size={draw.randint(13, 20)})",
            f"CenterCrop({size})",
            f"RandomCrop({size}, padding={draw.choice([None, 2])}, pad_if_needed={draw.random() < 0.5})",
            f"Pad({draw.choice([3, (1, 2), (1, 2, 3, 4), 12])}, padding_mode={mode!r})",
            "RandomHorizontalFlip()",
            "RandomVerticalFlip(0.9)",
            "ToTensor()",
            "Normalize((0.5, 0.5, 0.5), (0.2, 0.2, 0.2))",
        ]
    )


@pytest.mark.parametrize("seed", range(120))
def test_prediction_and_run_equal_a_real_dataloader(tmp_path, seed):
    draw = random.Random(seed)
    sizes = [(draw.randint(8, 30), draw.randint(8, 30)) for _ in range(draw.randint(1, 3))]
    masks, images = {}, {}
    for name in "abcdefg"[: draw.randint(2, 7)]:
        size = draw.choice(sizes)
        images[name] = photo(size, channels=draw.choices([3, 1, 4], [12, 1, 1])[0])
        masks[name] = stripes(
            [RED, BLUE] if seed % 10 == 0 else draw.choices([[0, 1, 2], [255], [9]], [8, 1, 1])[0], size
        )
    data = inspector.open(write_pairs(tmp_path, masks, images))
    code = ", ".join(random_step(draw) for _ in range(draw.randint(0, 3)))
    batch_size, drop_last = draw.randint(1, 4), draw.random() < 0.3

    batches, errors = real_failures(Pairs([s.files for s in data.samples], code), batch_size, 3, drop_last)
    simulation = inspector.simulate(data, code, batch_size=batch_size, drop_last=drop_last, classes=3)
    observed = run_epoch(RunRequest.of(simulation.setup, simulation.setup.epoch, "cpu"), lambda *_: None)

    assert simulation.batches == batches
    assert {place: stop.error for place, stop in simulation.outcome.stops.items()} == errors, code
    assert observed.stops == simulation.outcome.stops, code
    assert observed.shapes == simulation.outcome.shapes


def codes(simulation):
    return {finding.code: finding.severity for finding in simulation.findings}


def test_shape_mismatch_names_the_odd_file_and_its_remedies_pass(tmp_path):
    root = write_pairs(
        tmp_path, {"a": stripes([0, 1], (16, 24)), "b": stripes([0, 1], (16, 16)), "c": stripes([0, 1], (16, 16))}
    )
    simulation = inspector.simulate(root, "Resize(8)", batch_size=3)
    assert simulation.first_failure.files == (str(root / "images/a.png"),)
    assert codes(simulation) == {"shape-mismatch": "error"}
    assert codes(inspector.simulate(root, "Resize(8)", batch_size=1)) == {"shape-mismatch": "warning"}
    remedies = pipeline_remedies(simulation)
    assert list(remedies) == ["Resize to 8 × 8", "Crop to 8 × 8"]
    for pipeline in remedies.values():
        assert real_failures(Pairs([s.files for s in inspector.open(root).samples], str(pipeline)), 3, 2) == (1, {})


def test_only_a_given_palette_maps_the_masks(colors):
    assert codes(inspector.simulate(colors, "Resize((8, 8))")) == {"target-shape": "error"}
    palette = inspector.Palette.of([inspector.LabelClass(0, "red", RED, (RED,))], [BLUE])
    simulation = inspector.simulate(colors, "Resize((8, 8))", palette=palette)
    assert (codes(simulation), simulation.failing_batches) == ({"unmapped-value": "error"}, 0)
    assert simulation.findings[0].files == (str(colors / "masks/c.png"),)


def test_out_of_range_depends_on_the_ignore_index(tmp_path):
    root = write_pairs(tmp_path, {"a": stripes([0, 1, 255]), "b": stripes([0, 1])})
    assert inspector.simulate(root).ok
    failure = inspector.simulate(root, ignore_index=-100).first_failure
    assert (failure.error, failure.files) == ("Target 255 is out of bounds.", (str(root / "masks/a.png"),))
