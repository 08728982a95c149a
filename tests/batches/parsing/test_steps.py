"""Steps are read in all spellings, and mistakes are named."""

import pytest

from inspector import InspectorError
from inspector.batches.parsing import parse_pipeline, parse_step, parse_value
from inspector.batches.steps import STEP_TYPES
from tests.batches.parsing.reading import TORCHVISION, steps_in


@pytest.mark.parametrize(
    "text",
    [
        "Resize((8, 9), interpolation='nearest'), ToTensor()",
        "transforms.Compose([transforms.Resize([8, 9], InterpolationMode.NEAREST), transforms.ToTensor()])",
        "  t = T.Compose([\n    T.Resize(size=(8, 9), interpolation=T.InterpolationMode.NEAREST),"
        "  # small\n    T.ToTensor(),\n  ])",
        "t = torch.nn.Sequential(T.Resize((8, 9), 0), T.ToTensor())",
        "from torchvision.transforms import Resize as R, ToTensor\n[R((8, 9), Image.NEAREST), ToTensor()]",
        "x = T.Resize((8, 9), 0)(x)\nx = T.ToTensor()(x)",
    ],
)
def test_spellings(text):
    assert steps_in(text) == "Resize((8, 9), interpolation='nearest'), ToTensor()"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ToTensor(),\nResiz(3)", "Line 2.*Did you mean Resize"),
        (TORCHVISION + "T.Compose([T.Normalise(1, 2)])", "Torchvision has no step Normalise. Did you mean Normalize"),
        ("A.Compose([A.Blurr()])", "Did you mean Blur"),
        ("Resize(3, colour=1)", "no argument 'colour'"),
        ("Resize()", "needs size"),
        ("Resize(0)", "above 0"),
        ("Resize(224, 224)", "one pair"),
        ("Resize(3, size=4)", "twice"),
        ("Resize(", "not Python"),
        ("T.Compose([T.ToTensor])", r"Write ToTensor\(\)"),
        ("T.Compose(T.Resize(8), T.ToTensor())", "one list"),
        ("T.Compose([T.Resize(8), None])", "None is not a step"),
        ("A.RandomResizedCrop(20)", "size must be"),
        ("A.RandomResizedCrop((20, 20), scale=(0.5, 2.0))", "scale must be"),
        ("x = 3", "no Compose"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InspectorError, match=message):
        parse_pipeline(text)


def test_all_problems_come_at_once_in_short_lines():
    with pytest.raises(InspectorError) as caught:
        parse_pipeline(f"T.Compose([\nT.Resiz(3),\nT.Pad('{'x' * 5000}'),\nT.ToTensor(),\nT.CenterCrop(side)])")
    lines = str(caught.value).split("\n")
    assert [line[:7] for line in lines] == ["Line 2:", "Line 3:", "Line 5:"]
    assert max(map(len, lines)) < 260


@pytest.mark.parametrize(
    ("script", "dialect", "steps"),
    [
        (
            "import torchvision.transforms.v2 as T\nT.Compose([T.Pad(1, {tv_tensors.Mask: 255})])",
            "v2",
            "Pad(1, fill_mask=255)",
        ),
        ("ToImage(), ToDtype(torch.float32, scale=True)", "v2", "ToImage(), ToDtype('float32', scale=True)"),
        ("A.Compose([A.Resize(4, 5, cv2.INTER_CUBIC)])", "albumentations", "Resize(4, 5, interpolation='bicubic')"),
        ("from albumentations import *\nCompose([Normalize()])", "albumentations", "Normalize()"),
        ("from shared import *\nA.Compose([A.Blur(), ToTensorV2()])", "albumentations", "Blur(), ToTensorV2()"),
        ("A.Compose([A.Blur()]) + A.NoOp()", "albumentations", "Blur(), NoOp()"),
    ],
)
def test_the_code_tells_its_dialect(script, dialect, steps):
    assert (parse_pipeline(script).dialect, steps_in(script)) == (dialect, steps)


@pytest.mark.parametrize(
    ("code", "steps"),
    [
        (
            "A.Compose([A.OneOf([A.Blur(), A.Sequential([A.NoOp()])], 0.3)])",
            "OneOf([Blur(), Sequential([NoOp()])], p=0.3)",
        ),
        ("T.Compose([T.RandomApply(nn.ModuleList([T.Pad(1)]), p=0.8)])", "RandomApply([Pad(1)], p=0.8)"),
        ("T.Compose([T.Compose([T.Pad(1)]), T.Pad(2)])", "Pad(1), Pad(2)"),
        ("A.Compose([A.Blur()], p=0.5)", "Compose([Blur()], p=0.5)"),
        (
            "A.Compose([A.Blur()], A.BboxParams('coco'), is_check_shapes=False)",
            "Compose([Blur()], is_check_shapes=False)",
        ),
    ],
)
def test_containers(code, steps):
    assert steps_in(code) == steps


@pytest.mark.parametrize("dialect", STEP_TYPES)
def test_every_step_survives_being_saved(dialect):
    for name, step_type in STEP_TYPES[dialect].items():
        pipeline = parse_pipeline(f"{name}({step_type.example})", dialect)
        assert parse_pipeline(str(pipeline), dialect) == pipeline
        assert tuple(parse_step(str(step), dialect) for step in pipeline.steps) == pipeline.steps


def test_a_stored_step_opens_though_the_library_refuses_it():
    step = parse_step("RandomResizedCrop(20)", "albumentations")
    assert "size must be" in step.problem


def test_a_stored_compose_waits_for_its_steps():
    assert parse_step("Compose([])", "albumentations").name == "Compose"


@pytest.mark.parametrize("code", ["", "Pad", "Pad(size)", "Pad(1, 2, 3, 4, 5, 6)", "Pad(open('x'))", "Pad(**{})"])
def test_damaged_stored_code_is_refused(code):
    with pytest.raises(InspectorError):
        parse_step(code, "v1")


@pytest.mark.parametrize(
    ("text", "value"), [("8, 9", (8, 9)), (" [1, 2 * 3]", (1, 6)), ("None", None), ("cv2.INTER_CUBIC", "bicubic")]
)
def test_a_value_is_a_literal(text, value):
    assert parse_value(text) == value


@pytest.mark.parametrize("text", ["", "size", "8 9", "open('x')"])
def test_anything_else_is_no_value(text):
    with pytest.raises(InspectorError, match="is not a value"):
        parse_value(text)
