"""The script of `--code` does what the simulation showed."""

import pytest
import torch

import inspector
from inspector.batches.steps import STEP_TYPES
from tests.batches.steps.drawing import example_of, require
from tests.files import BLUE, RED, cli, photo, save, stripes, write_pairs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def executed(code):
    require("albumentations" if "import albumentations" in code else "v2")
    exec(code, script := {})
    return script


@pytest.mark.parametrize("collate", ["stack", "pad", "list", "bucket"])
@pytest.mark.parametrize(
    "code",
    [
        "CenterCrop(20, fill_mask=255), RandomHorizontalFlip()",
        "v2.RandomCrop(20, pad_if_needed=True, fill_mask=255), v2.RandomRotation(30, fill_mask=255)",
        "A.PadIfNeeded(20, 20, fill_mask=255), A.CenterCrop(20, 20), A.HorizontalFlip()",
    ],
)
def test_masks_stay_aligned_and_are_padded_with_ignore(tmp_path, code, collate):
    masks = {"a": stripes([RED, BLUE], (16, 16)), "it's": stripes([BLUE, RED], (16, 24))}
    root = write_pairs(tmp_path / "data", masks, masks)
    if collate == "pad":
        save(root / "images/lonely.png", photo())
    assert cli("simulate", root, "--transforms", code, "--collate", collate, "--code", tmp_path / "loader.py")[0] < 2
    ((images, targets, *valid),) = executed((tmp_path / "loader.py").read_text())["loader"]
    assert len(valid) == (collate in ("pad", "bucket"))
    for image, target in zip(images, targets, strict=True):
        assert (image.dtype, target.dtype) == (torch.float32, torch.int64)
        assert torch.equal(target, torch.where(image[0] > 0.5, 1, torch.where(image[2] > 0.5, 0, 255)))


@pytest.mark.parametrize("code", ["Pad(2)", "CenterCrop(30)", "A.PadIfNeeded(30, 30)"])
def test_no_fill_is_added_that_the_simulation_lacks(tmp_path, code):
    simulation = inspector.simulate(write_pairs(tmp_path, {"a": stripes([0, 1])}), code)
    assert executed(simulation.code())["Samples"]()[0][1][-1, -1] == 0


def test_to_pure_tensor_is_kept(tmp_path):
    simulation = inspector.simulate(write_pairs(tmp_path, {"a": stripes([0, 1])}), "v2.ToImage(), v2.ToPureTensor()")
    assert type(executed(simulation.code())["transform"](photo())) is torch.Tensor


@pytest.mark.parametrize("dialect", STEP_TYPES)
def test_every_step_is_written_so_that_it_gives_the_predicted_shape(tmp_path, dialect):
    require(dialect)
    root = write_pairs(tmp_path, {"a": stripes([0, 1], (230, 250))})
    for kind in STEP_TYPES[dialect].values():
        simulation = inspector.simulate(root, example_of(kind), dialect=dialect)
        if simulation.ok and not kind.needs and not kind.moves_image_alone:
            image, mask = executed(simulation.code())["Samples"]()[0]
            assert (image.shape[1:], image.dtype) == (mask.shape, torch.float32), kind.name
            assert simulation.shape_range or image.shape == simulation.shapes[0].image, kind.name


@pytest.mark.parametrize(
    ("code", "cause"), [("RandAugment()", "without its mask"), ("A.BBoxSafeRandomCrop()", "boxes")]
)
def test_no_script_is_written_that_could_not_run(tmp_path, code, cause):
    with pytest.raises(inspector.InspectorError, match=cause):
        inspector.simulate(write_pairs(tmp_path, {"a": stripes([0, 1])}), code).code()


def test_an_unknown_step_with_a_size_still_gives_it(tmp_path):
    code = inspector.simulate(write_pairs(tmp_path, {"a": stripes([0, 1])}), "Unknown('Cut()', size=(4, 6))").code()
    assert executed(code)["Samples"]()[0][1].shape == (4, 6)


def test_an_unknown_step_is_a_comment_and_keeps_its_branchs_share(tmp_path):
    root = write_pairs(tmp_path, {"a": stripes([0, 1])})
    code = inspector.simulate(root, "A.OneOf([A.Blur(p=1), Mine('''\nraise SystemExit''')], p=1)").code()
    assert "# Add your own step here: " in code
    assert executed(code)["transform"].transforms[0].transforms_ps == [0.5, 0.5]


@pytest.mark.parametrize(
    ("image", "target"),
    [
        ("images/{}.png", "masks/{}.png"),
        ("img [1]/a/{}_left.jpg", "masks/a/{}_labels.png"),
        ("train/images/{}.png", "train/masks/{}_mask.png"),
    ],
)
def test_files_are_listed_by_a_pattern(tmp_path, image, target):
    for number in range(30):
        save(tmp_path / image.format(f"{number:03}"), photo(seed=number))
        save(tmp_path / target.format(f"{number:03}"), stripes([0, 1]))
    save(tmp_path / image.format("999"), photo())
    dataset = inspector.open(tmp_path)
    code = inspector.simulate(dataset).code()
    assert "017" not in code
    script = executed(code)
    assert [tuple(str(script["ROOT"] / path) for path in row) for row in script["SAMPLES"]] == [
        sample.files for sample in dataset.samples
    ]
