"""What cannot be simulated stays in the pipeline as an unknown step."""

import pytest

from inspector.batches.parsing import parse_pipeline
from tests.batches.parsing.reading import ALBUMENTATIONS, TORCHVISION, notes_in, steps_in


def unknown_in(step, before=""):
    first, unknown = parse_pipeline(f"{TORCHVISION}import own\n{before}\nT.Compose([T.Pad(1), {step}])").steps
    assert (first.name, unknown.type.is_unknown) == ("Pad", True)
    return unknown


@pytest.mark.parametrize(
    "step",
    [
        *("T.Lambda(lambda x: x * 2)", "lambda x: x", "Cutout(16)", "own.Normalize()", "own.step", "build()"),
        *("A.Blur()", "*own.steps"),
    ],
)
def test_it_keeps_its_place_and_its_code(step):
    unknown = unknown_in(step, "from own import Cutout")
    assert (unknown.title, unknown.arguments["size"]) == (step.lstrip("*"), None)


def test_a_class_of_the_script_hides_the_librarys():
    assert unknown_in("ToTensor()", "class ToTensor:\n    def __call__(self, x): return x").title == "ToTensor()"


def test_a_look_alike_of_compose_is_a_pipeline():
    script = "import own\nt = own.DualCompose([own.Flip(), T.Pad(1)])"
    assert steps_in(script) == "Unknown('own.Flip()'), Pad(1)"


@pytest.mark.parametrize(
    ("step", "channels"),
    [
        ("T.Lambda(lambda x: x.convert('RGB'))", 3),
        ("lambda x: x.repeat(3, 1, 1)", 3),
        ("lambda x: x.convert('L')", 1),
        ("lambda x: x.convert('L') if random() else x", None),
    ],
)
def test_a_plain_conversion_gives_its_channels(step, channels):
    assert unknown_in(step).arguments["channels"] == channels


@pytest.mark.parametrize(
    ("step", "size"),
    [
        ("own.RandomCrop(64)", (64, 64)),
        ("own.RandomScaleCrop(base_size=99, crop_size=64)", (64, 64)),
        ("own.Resize((32, 48))", (32, 48)),
        ("own.Resize(32, 48)", (32, 48)),
        ("own.FixedCrop(own.crop_size)", (224, 224)),
        ("timm.data.create_transform((3, 96, 96))", (96, 96)),
        ("ResNet50_Weights.DEFAULT.transforms()", (224, 224)),
        ("own.get_transforms(96)", (96, 96)),
        ("own.get_transforms(own.cfg)", None),
        ("own.Resize(64)", None),
        ("own.RandomResize(64, 128)", None),
        ("own.RandomScale((0.5, 2.0))", None),
        ("own.CropBorders(5)", None),
        ("own.Crop(bound_nowhere)", None),
    ],
)
def test_a_crop_or_a_resize_gives_its_size_as_a_guess(step, size):
    unknown = unknown_in(step)
    assert (unknown.arguments["size"], any(note.kind == "guess" for note in unknown.notes)) == (size, bool(size))


def test_replacing_one_step_of_a_factory_keeps_the_rest():
    script = "t = create_transform(32)\nt.transforms[0] = T.RandomCrop(32)"
    assert steps_in(script) == "RandomCrop(32), Unknown('create_transform(32)', size=(32, 32))"


DATASET = """
import cv2
class Data:
    def __init__(self, transform, finish=None):
        self.transform, self.finish = transform, finish
    def __getitem__(self, at):
        image, mask = cv2.imread(self.files[at]), cv2.imread(self.masks[at])
        {}
        return image, mask
train_set = Data(A.Compose([A.Blur()]), A.Compose([A.NoOp()]))
"""


@pytest.mark.parametrize(
    ("line", "steps"),
    [
        (
            "image = self.transform(image=cv2.resize(image, (48, 32)) / 255)['image']",
            "Unknown('cv2.resize(image, (48, 32))', size=(32, 48)), Blur()",
        ),
        ("image = self.finish(image=self.transform(image=image)['image'].copy())['image']", "Blur(), NoOp()"),
        ("mask = self.finish(image=self.transform(image=image, mask=mask)['mask'])", "Blur()"),
    ],
)
def test_what_the_dataset_does_to_the_same_image_is_included(line, steps):
    script = ALBUMENTATIONS + DATASET.format(line)
    assert steps_in(script) == steps
    assert any("line 9 too" in note for note in notes_in(script)) == (steps != "Blur()")


def test_a_resize_on_loading_counts_only_where_the_pipeline_has_none():
    script = "def load(path):\n    return Image.open(path).resize((48, 32))\nt = T.Compose([T.{}(9)])"
    assert parse_pipeline(script.format("Pad")).steps[0].arguments["size"] == (32, 48)
    assert steps_in(script.format("CenterCrop")) == "CenterCrop(9)"


def test_a_resize_that_cannot_be_followed_is_noted():
    script = "from own import Data\nt = T.Compose([T.Pad(1)])\nData(t, cfg.resize_to)"
    assert notes_in(script) == ["The code speaks of resizing in line 3, outside the pipeline. That is left out."]
    assert notes_in("train = T.Compose([T.Pad(1)])\nval = T.Compose([T.Resize(9)])") == []


def test_images_that_are_read_as_tensors_need_no_conversion():
    script = "def load(path):\n    return read_image(path)\nt = v2.Compose([v2.Normalize([0], [1])])"
    assert steps_in(script) == "PILToTensor(), Normalize((0,), (1,))"
    assert "read_image" in notes_in(script)[0]
