import pytest

from inspector import InspectorError
from inspector.batches.parsing import NeedsValue, parse_pipeline
from inspector.batches.steps import STEP_TYPES


@pytest.mark.parametrize(
    "text",
    [
        "Resize((8, 9), interpolation='nearest'), ToTensor()",
        "transforms.Compose([transforms.Resize([8, 9], InterpolationMode.NEAREST), transforms.ToTensor()])",
        "  t = T.Compose([\n    T.Resize(size=(8, 9), interpolation=T.InterpolationMode.NEAREST),"
        "  # small\n    T.ToTensor(),\n  ])",
    ],
)
def test_spellings(text):
    assert str(parse_pipeline(text)) == "Resize((8, 9), interpolation='nearest'), ToTensor()"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ToTensor(),\nResiz(3)", "Line 2.*Did you mean Resize"),
        ("Resize(3, colour=1)", "no argument 'colour'"),
        ("Resize()", "needs size"),
        ("Resize(0)", "above 0"),
        ("Resize(224, 224)", "one pair"),
        ("Resize(", "not Python"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InspectorError, match=message):
        parse_pipeline(text)


def test_code_is_never_run(tmp_path):
    with pytest.raises(InspectorError):
        parse_pipeline(f"Resize(open({str(tmp_path / 'ran')!r}, 'w').write('x'))")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "script",
    [
        "size = 16\nT.Compose([T.Resize(size * 2)])",
        "H, W = 32, 9\nT.Compose([T.Resize(int(H))])",
        "def make(size, unused=1):\n    return T.Compose([T.Resize(size)])\nside = 32\nmake(side)",
        "def make(size=32):\n    return T.Compose([T.Resize(size)])",
        "class D:\n  def __init__(self, s):\n    self.s = s\n    self.t = T.Compose([T.Resize(self.s)])\nD(s=32)",
        "class CFG:\n    size = 32\nT.Compose([T.Resize(CFG.size)])",
        "cfg = {'size': 32, 'lr': unknown()}\nT.Compose([T.Resize(cfg['size'])])",
        "p.add_argument('--img-size', default=32)\nargs = p.parse_args()\nT.Compose([T.Resize(args.img_size)])",
        "%matplotlib inline\nresize = T.Resize(32)\nT.Compose([] + [resize])",
    ],
)
def test_constants_are_resolved(script):
    assert str(parse_pipeline(script)) == "Resize(32)"


@pytest.mark.parametrize(
    "before", ["", "size = load()", "size = 1\nsize = 2", "for size in sizes: pass", "size = size"]
)
def test_an_unsettled_value_is_asked_for(before):
    script = f"{before}\nCompose([Resize(size)])"
    with pytest.raises(NeedsValue, match=r"Line \d.*size"):
        parse_pipeline(script)
    assert str(parse_pipeline(script, values={"size": "8, 9"})) == "Resize((8, 9))"


def test_steps_that_are_appended_are_not_skipped():
    with pytest.raises(InspectorError, match=r"Line 3.*steps"):
        parse_pipeline("steps = [Resize(3)]\nsteps.append(ToTensor())\nCompose(steps)")


def test_several_pipelines_are_listed_with_their_lines():
    script = "t = {\n'train': Compose([Pad(1)]),\n'val': Compose([Pad(2)])}"
    with pytest.raises(SeveralPipelines, match=r"train \(line 2\), val \(line 3\)"):
        parse_pipeline(script)
    assert str(parse_pipeline(script, choice="val")) == str(parse_pipeline(script, choice=3)) == "Pad(2)"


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
    ],
)
def test_the_code_tells_its_dialect(script, dialect, steps):
    assert (parse_pipeline(script).dialect, str(parse_pipeline(script))) == (dialect, steps)


@pytest.mark.parametrize(
    ("dialect", "name"), [(dialect, name) for dialect in STEP_TYPES for name in STEP_TYPES[dialect]]
)
def test_every_step_survives_being_saved(dialect, name):
    pipeline = parse_pipeline(f"{name}({STEP_TYPES[dialect][name].example})", dialect)
    assert parse_pipeline(str(pipeline), dialect) == pipeline
