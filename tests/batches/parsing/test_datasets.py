"""What a script's Dataset does around the pipeline is predicted as a real DataLoader does it."""

from textwrap import indent

import numpy as np
import pytest
from PIL import Image

import inspector
from inspector.batches.parsing import read_pipeline
from inspector.dataset import Source
from inspector.project.file import load_project, save_project
from inspector.project.model import Project

SCRIPT = """
import glob, cv2, torch
import numpy as np
import albumentations as A
import torchvision.transforms.functional as TF
from PIL import Image
from torchvision import datasets, transforms as T, tv_tensors
from torchvision.transforms import v2

class Data:
    def __init__(self, transform):
        self.images, self.masks = (sorted(glob.glob({root!r} + part)) for part in ("/images/*", "/masks/*"))
        self.transform = transform
    def __len__(self):
        return len(self.images)
    def __getitem__(self, at):
        image, mask = Image.open(self.images[at]), Image.open(self.masks[at])
{body}

train_set = Data({pipeline})
"""
LABELS = "torch.from_numpy(np.array(mask)).long()"
RESIZE = "T.Compose([T.Resize((8, 8)), T.ToTensor()])"
TENSOR = "T.Compose([T.ToTensor()])"
A_RESIZE = "A.Compose([A.Resize(8, 8), A.Normalize(0.5, 0.5), A.ToTensorV2()])"
V2_CROP = "v2.Compose([v2.ToImage(), v2.CenterCrop(8), v2.ToDtype(torch.float32, scale=True)])"
JOINTLY = "out = self.transform(image={}, mask=np.array(mask))\nreturn out['image'], out['mask']"
ALONE = f"return self.transform(image), {LABELS}"
TWICE = "return self.transform(image), self.transform(mask)"


def both(line):
    return f"image, mask = {line.format('image')}, {line.format('mask')}\n"


def drawn_crop(size):
    return f"box = T.RandomCrop.get_params(image, output_size={size})\n" + both("TF.crop({}, *box)")


def write_data(root, modes=("RGB", "RGB")):
    for folder in ("images", "masks"):
        (root / folder).mkdir(parents=True)
    for number, (mode, size) in enumerate(zip(modes, [(20, 16), (24, 18)], strict=True)):
        Image.new(mode, size, "gray").save(root / "images" / f"{number}.png")
        Image.fromarray(np.indices(size[::-1]).sum(0).astype(np.uint8) % 2).save(root / "masks" / f"{number}.png")
    return root


@pytest.fixture
def root(tmp_path):
    return write_data(tmp_path / "data")


def script_for(root, body, pipeline):
    return SCRIPT.format(root=str(root), body=indent(body, " " * 8), pipeline=pipeline)


def assert_agrees(root, script):
    """Runs the script, and compares the first batch's error, or else the shapes of its images and masks."""
    pytest.importorskip("albumentations")
    data = pytest.importorskip("torch.utils.data")
    simulation, names = inspector.simulate(root, script, loss="none"), {}
    exec(script, names)
    error = None
    try:
        images, targets = next(iter(data.DataLoader(names["train_set"], batch_size=8)))
    except (TypeError, KeyError, ValueError, RuntimeError) as raised:
        error = raised
    if error:
        failure = simulation.failures[0]
        assert (failure.exception, failure.error[:30]) == (type(error).__name__, str(error)[:30])
    else:
        (shape,) = simulation.shapes
        assert not simulation.failures
        assert (shape.image, shape.target) == (tuple(images.shape[1:]), tuple(targets.shape[1:][-2:]))
    return simulation


@pytest.mark.parametrize(
    ("body", "pipeline"),
    [
        (drawn_crop((8, 9)) + ALONE, TENSOR),
        (drawn_crop((99, 99)) + ALONE, TENSOR),
        (both("TF.center_crop({}, 30)") + ALONE, TENSOR),
        (both("TF.crop({}, 2, 3, 30, 9)") + both("TF.pad({}, 2)") + ALONE, TENSOR),
        (both("TF.resized_crop({}, 0, 0, 5, 5, (8, 9))") + ALONE, TENSOR),
        (both("TF.center_crop({}, 8)") + "return TF.to_tensor(image), TF.to_tensor(mask)", None),
        (both("T.Resize((9, 9))({})") + drawn_crop((12, 12)) + "return TF.to_tensor(image), TF.to_tensor(mask)", None),
    ],
)
def test_functions_are_stages(root, body, pipeline):
    assert not assert_agrees(root, script_for(root, body, pipeline)).setup.unknown_steps


@pytest.mark.parametrize(
    ("body", "pipeline"),
    [
        (ALONE, RESIZE),
        (TWICE, RESIZE),
        (TWICE, "T.Compose([T.Resize((8, 8)), T.ToTensor(), T.Normalize([0.5] * 3, [0.5] * 3)])"),
        ("return self.transform(image), T.Compose([T.Resize((6, 6)), T.PILToTensor()])(mask)", RESIZE),
        (f"return self.transform(image=np.array(image))['image'], {LABELS}", A_RESIZE),
        (JOINTLY.format("np.array(image)").replace("out['mask']", LABELS), A_RESIZE),
        (f"return self.transform(image, {LABELS})", V2_CROP),
    ],
)
def test_a_mask_that_goes_its_own_way_is_followed_as_a_stated_guess(root, body, pipeline):
    verdict = assert_agrees(root, script_for(root, body, pipeline)).verdict
    assert "guess" in verdict
    assert "mask" in verdict


@pytest.mark.parametrize(
    ("body", "pipeline"),
    [
        (JOINTLY.format("np.array(image)"), A_RESIZE),
        ("return self.transform(image, tv_tensors.Mask(mask))", V2_CROP),
    ],
)
def test_a_mask_that_moves_with_the_image_needs_no_caveat(root, body, pipeline):
    simulation = assert_agrees(root, script_for(root, body, pipeline))
    assert simulation.verdict == "The only batch passes."
    assert "same resizes, crops and flips" in simulation.assumptions


@pytest.mark.parametrize(
    ("body", "pipeline", "is_shared"),
    [
        (drawn_crop((8, 8)) + ALONE, TENSOR, True),
        (drawn_crop((8, 8)) + ALONE, "T.Compose([T.RandomHorizontalFlip(), T.ToTensor()])", False),
        (TWICE, "T.Compose([T.RandomCrop(8), T.PILToTensor()])", False),
        (
            "torch.manual_seed(at)\nimage = self.transform(image)\ntorch.manual_seed(at)\n"
            "return image, self.transform(mask)",
            "T.Compose([T.RandomCrop(8), T.PILToTensor()])",
            True,
        ),
    ],
)
def test_draws_are_shared_by_hand_or_by_a_seed(root, body, pipeline, is_shared):
    codes = [finding.code for finding in inspector.simulate(root, script_for(root, body, pipeline)).findings]
    assert ("unshared-randomness" not in codes) == is_shared


def test_the_user_outranks_the_guess_about_the_mask(root):
    script = script_for(root, ALONE, RESIZE)
    for options in ({"mask_pipeline": "none"}, {"mask_transforms": "CenterCrop(8)"}):
        assert inspector.simulate(root, script, **options).verdict == "The only batch passes."


def test_a_v1_compose_with_a_dataset_that_is_not_seen_has_a_caveat(root):
    script = f"from torchvision import transforms as T\nfrom own import Data\ntrain_set = Data({RESIZE})"
    assert "cannot take the mask" in inspector.simulate(root, script).verdict
    assert inspector.simulate(root, "Resize((8, 8)), ToTensor()").verdict == "The only batch passes."


@pytest.mark.parametrize(
    "image",
    [
        "np.array(image)",
        "np.array(image.convert('RGB'))",
        "np.array(image.convert(mode='L'))",
        "cv2.cvtColor(cv2.imread(self.images[at]), cv2.COLOR_BGR2RGB)",
        "cv2.imread(self.images[at])[..., ::-1].copy()",
        "cv2.imread(self.images[at], cv2.IMREAD_GRAYSCALE)",
        "cv2.imread(self.images[at], -1)",
    ],
)
def test_images_are_loaded_as_the_code_loads_them(tmp_path, image):
    root = write_data(tmp_path / "data", ("RGB", "L"))
    simulation = assert_agrees(root, script_for(root, JOINTLY.format(image), A_RESIZE))
    assert "as in the code" in simulation.assumptions
    assert "guess" not in simulation.verdict


def test_the_users_image_mode_outranks_the_codes(root):
    script = script_for(root, JOINTLY.format("cv2.imread(self.images[at])"), A_RESIZE)
    simulation = inspector.simulate(root, script, image_mode="gray")
    assert simulation.shapes[0].image == (1, 8, 8)
    assert "though the code loads them as RGB" in simulation.assumptions


@pytest.mark.parametrize(
    ("body", "pipeline"),
    [
        ("return self.transform(image), 0", "T.Compose([T.Resize((8, 8))])"),
        ("return self.transform(cv2.imread(self.images[at])), 0", RESIZE),
        ("return self.transform(image, mask)", RESIZE),
        ("return self.transform(np.array(image)), 0", A_RESIZE),
        (JOINTLY.format("image"), A_RESIZE),
    ],
)
def test_a_pipeline_that_is_fed_wrongly_fails(root, body, pipeline):
    assert assert_agrees(root, script_for(root, body, pipeline)).failures


@pytest.mark.parametrize(
    ("transform", "fails"),
    [
        ("T.Compose([T.Resize((8, 8))])", True),
        (A_RESIZE, True),
        (RESIZE, False),
        ("lambda image: steps(image=np.array(image))['image']", False),
    ],
)
def test_image_folder_gives_a_pillow_image_and_converts_nothing(tmp_path, transform, fails):
    for name in ("cats", "dogs"):
        (tmp_path / name).mkdir()
        Image.new("RGB", (20, 16)).save(tmp_path / name / "0.png")
    imports = SCRIPT.partition("class Data")[0]
    steps = f"steps = {A_RESIZE}\n" if "steps" in transform else ""
    script = f"{imports}{steps}train_set = datasets.ImageFolder({str(tmp_path)!r}, {transform})"
    assert bool(assert_agrees(tmp_path, script).failures) == fails


def test_an_own_collate_function_may_make_the_tensor(root):
    script = script_for(root, "return self.transform(image), 0", "v2.Compose([v2.Resize((8, 8))])")
    simulation = inspector.simulate(root, f"{script}loader = DataLoader(train_set, collate_fn=collate)")
    assert not simulation.failures
    assert any("without making a tensor" in finding.message for finding in simulation.findings)


def test_a_conversion_that_is_supplied_is_named(root):
    assert "No step makes a tensor" in inspector.simulate(root, "A.Resize(8, 8)").assumptions
    assert "No step makes a tensor" not in inspector.simulate(root, A_RESIZE).assumptions


@pytest.mark.parametrize(
    "image", ["own.tiles(np.array(image))", "np.array(image)[:9, :9]", "np.array(image.crop((0, 0, 9, 9)))"]
)
def test_code_that_is_not_followed_is_an_unknown_step(root, image):
    simulation = inspector.simulate(root, "import own" + script_for(root, JOINTLY.format(image), A_RESIZE))
    assert len(simulation.setup.unknown_steps) == 1


def test_two_views_are_noted(root):
    script = script_for(root, "return [self.transform(image), self.transform(image)], 0", RESIZE)
    assert any("2 views" in finding.message for finding in inspector.simulate(root, script).findings)


def test_a_project_keeps_the_loading_and_the_guess_about_the_mask(root, tmp_path):
    reading = read_pipeline(script_for(root, f"image = image.convert('L')\n{ALONE}", RESIZE))
    project = Project(Source(str(root)), pipeline=reading.pipeline, mask_pipeline=reading.mask_pipeline)
    save_project(project, tmp_path / "saved.inspector")
    loaded = load_project(tmp_path / "saved.inspector")
    assert (loaded.pipeline, loaded.mask_pipeline) == (reading.pipeline, reading.mask_pipeline)
    assert (loaded.pipeline.loading.image_mode, bool(loaded.mask_pipeline.mask_guess)) == ("gray", True)


def test_another_librarys_stage_is_called_by_its_own_rules(root):
    body = "image = T.Grayscale()(image)\n" + JOINTLY.format("np.array(image)")
    assert not inspector.simulate(root, script_for(root, body, A_RESIZE)).failures


@pytest.mark.parametrize(
    ("body", "pipeline"),
    [
        (JOINTLY.format("cv2.imread(self.images[at])"), "A.Compose([A.Normalize(), A.ToTensorV2()])"),
        (f"image = image.convert('RGB')\n{ALONE}", RESIZE),
    ],
)
def test_the_options_of_a_fix_do_what_it_promises(tmp_path, body, pipeline):
    root = write_data(tmp_path / "data", ("RGB", "L"))
    script = script_for(root, body, pipeline)
    fixes = [fix for fix in inspector.simulate(root, script).to_json()["fixes"] if fix["passes"]]
    assert any("transforms" in fix["options"] for fix in fixes)
    for fix in fixes:
        assert inspector.simulate(root, **{"transforms": script, **fix["options"]}).ok
