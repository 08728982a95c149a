"""Arguments are followed through the script. What it leaves open is guessed or asked for, and never taken silently."""

import pytest

from inspector import InspectorError
from inspector.batches.parsing import NeedsValue, parse_pipeline, read_pipeline
from tests.batches.parsing.reading import notes_in, steps_in


@pytest.mark.parametrize(
    "script",
    [
        "size = 16\nT.Compose([T.Resize(size * 2)])",
        "size = 1\nsize = 32\nT.Compose([T.Resize(size)])\nsize = 3",
        "H, W = 32, 9\nT.Compose([T.Resize(int(H))])",
        "def make(size, unused=1):\n    return T.Compose([T.Resize(size)])\nside = 32\nmake(side)",
        "def make(size=32):\n    return T.Compose([T.Resize(size)])",
        "def side():\n    return max(32, 2)\nT.Compose([T.Resize(side())])",
        "class D:\n  def __init__(self, s):\n    self.s = s\n    self.t = T.Compose([T.Resize(self.s)])\nD(s=32)",
        "class CFG:\n    size = 32\nT.Compose([T.Resize(CFG.size)])",
        "class Base:\n    size = 32\nclass CFG(Base): pass\nT.Compose([T.Resize(CFG().size)])",
        "@dataclass\nclass C:\n    size: int = 8\nT.Compose([T.Resize(C(size=32).size)])",
        "cfg = {'size': 32, 'lr': unknown()}\nT.Compose([T.Resize(cfg['size'])])",
        "cfg = SimpleNamespace(size=32)\nT.Compose([T.Resize(cfg.size)])",
        "options = dict(size=32)\nT.Compose([T.Resize(**options)])",
        "p.add_argument('--img-size', default=32)\nargs = p.parse_args()\nT.Compose([T.Resize(args.img_size)])",
        "arg = p.add_argument\narg('--side', default=32)\nargs = p.parse_args()\nT.Compose([T.Resize(args.side)])",
        "@click.option('--side', default=32)\ndef main(side):\n    T.Compose([T.Resize(side)])",
        "n = 'b'\nmatch n:\n  case 'a': s = 1\n  case 'b' | 'c': s = 32\n  case _: s = 2\nT.Compose([T.Resize(s)])",
        "%matplotlib inline\nresize = T.Resize(32)\nT.Compose([] + [resize])",
    ],
)
def test_constants_are_resolved(script):
    assert (steps_in(script), notes_in(script)) == ("Resize(32)", [])


@pytest.mark.parametrize(
    "script",
    [
        "steps = [Pad(1)]\nsteps.append(Pad(2))\nsteps.extend([Pad(3)])\nCompose(steps)",
        "steps = [Pad(2)]\nsteps += [Pad(3)]\nsteps.insert(0, Pad(1))\nCompose(steps)",
        "first = [Pad(1)]\nCompose([*first, Pad(2)] + [Pad(3)])",
        "steps = []\nfor n in range(1, 4):\n    steps.append(Pad(n))\nCompose(steps)",
        "Compose([Pad(n) for n in (0, 1, 2, 3) if n])",
        "t = Compose([Pad(1), Pad(2)])\nt.transforms.append(Pad(3))",
        "more = False\nsteps = [Pad(1), Pad(2)]\nif more:\n    steps += [Pad(9)]\nCompose(steps + [Pad(3)])",
    ],
)
def test_lists_are_built_as_the_code_builds_them(script):
    assert (steps_in(script), notes_in(script)) == ("Pad(1), Pad(2), Pad(3)", [])


def test_a_size_that_is_bound_nowhere_is_asked_for():
    script = "Compose([Resize(size), CenterCrop(cfg['crop'])])"
    with pytest.raises(NeedsValue, match=r"""Line 1: the value of size(.|\n)*--set 'cfg\["crop"\]=VALUE'""") as caught:
        parse_pipeline(script)
    assert caught.value.names == ("size", "cfg['crop']")
    assert steps_in(script, values={"size": "8, 9", 'cfg["crop"]': 4}) == "Resize((8, 9)), CenterCrop(4)"


@pytest.mark.parametrize("before", ["size = load()", "from settings import size", "for size in sizes: pass"])
def test_a_size_from_outside_is_guessed_until_it_is_given(before):
    script = f"{before}\nCompose([CenterCrop(size)])"
    assert notes_in(script)[0] == "size is not in the code, so 224 stands in for it."
    assert read_pipeline(script).open_values["size"] == 224
    assert (steps_in(script, values={"size": 8}), notes_in(script, values={"size": 8})) == ("CenterCrop(8)", [])


def test_a_guessed_size_fits_the_steps_around_it():
    assert steps_in("import cfg\nCompose([Resize(64), RandomCrop(cfg.size)])") == "Resize(64), RandomCrop(64)"


def test_a_guessed_resize_is_a_pair_unless_the_code_shows_a_number():
    script = "import cfg\nCompose([Resize(cfg.size)])"
    assert steps_in(script) == "Resize((224, 224))"
    assert steps_in(f"{script}\nshape = (3, cfg.size, cfg.size)") == "Resize(224)"


def test_only_what_can_change_the_verdict_is_a_guess():
    script = "import cfg\nCompose([ColorJitter(cfg.light), ToTensor(), Normalize(cfg.mean, (1,))])"
    assert [note.split()[0] for note in notes_in(script, "default")] == ["cfg.light"]
    assert [note.split()[0] for note in notes_in(script, "guess")] == ["cfg.mean"]


def test_the_codes_own_fallbacks_stand_in():
    script = """
        def make(cfg):
            steps = [A.CenterCrop(*[int(cfg.get("side", 48))] * 2), A.HorizontalFlip(p=float(getattr(cfg, "p", 0.1)))]
            if float(getattr(cfg, "blur", 0)) > 0:
                steps.append(A.Blur())
            return A.Compose(steps)
    """
    assert steps_in(script) == "CenterCrop(48, 48), HorizontalFlip(p=0.1)"
    assert any("is false" in note for note in notes_in(script))


def test_an_open_condition_is_noted_and_can_be_answered():
    script = "import cfg\nsteps = [Pad(1)]\nif cfg.gray:\n    steps.append(Grayscale())\nCompose(steps)"
    assert (steps_in(script), notes_in(script)) == ("Pad(1), Grayscale()", ["It is assumed that cfg.gray is true."])
    answer = {"cfg.gray": "false"}
    assert (steps_in(script, values=answer), notes_in(script, values=answer)) == ("Pad(1)", [])


def test_a_condition_on_a_size_fits_its_stand_in():
    script = "import cfg\nCompose([Pad(4) if cfg.size <= 32 else Pad(1), CenterCrop(cfg.size)])"
    assert steps_in(script) == "Pad(1), CenterCrop(224)"


def test_settings_that_a_file_may_change_are_a_guess():
    script = """
        from omegaconf import OmegaConf
        cfg = OmegaConf.merge(OmegaConf.create({"size": 48}), OmegaConf.from_cli())
        Compose([CenterCrop(cfg.size)])
    """
    assert steps_in(script) == "CenterCrop(48)"
    assert notes_in(script)[0].endswith("changes no value.")


def test_an_answer_that_is_no_value_is_named():
    with pytest.raises(InspectorError, match="size: '8 9' is not a value"):
        parse_pipeline("Resize(size)", values={"size": "8 9"})
