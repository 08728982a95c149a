"""No code is run, and any code ends in a pipeline or in a short message."""

import random
import re

import pytest

from inspector.batches.parsing import parse_pipeline, parse_step, read_pipeline

SCRIPTS = [
    """import albumentations as A
class CFG:
    size, mean = 64, [0.5] * 3
def make(phase, extra=None, **options):
    steps = [A.RandomResizedCrop(CFG.size, CFG.size), A.OneOf([A.Blur(3), A.Cutout(8)], p=0.3)]
    if phase == "train" and options.get("flip", True):
        steps += [A.Flip(always_apply=True), *extra]
    for limit in (0.1, 0.2):
        steps.insert(0, A.RandomBrightness(limit))
    return A.Compose(steps + [A.Normalize(CFG.mean, std=cfg["std"])], p=1)
""",
    """from torchvision import transforms as T
import own
parser.add_argument("--size", default=32, type=int)
args = parser.parse_args()
t = {"train": T.Compose([own.Crop(args.size), T.RandomApply([T.Pad(2, fill=(1, 2, 3))], 0.5), T.Lambda(lambda x: x)]),
     "val": T.Compose([T.Resize((args.size, int(args.size * 1.5)), 2), T.Scale(own.size)])}
class Data:
    def __getitem__(self, at):
        return t["train"](Image.open(at).resize((48, 32)))
""",
]
VALUES = [
    *["None", "True", "0", "-1", "1e999", "0.5", "'x'", "()", "[]", "{}"],
    *["(1,2)", "{'a':1}", "x", "x.y", "f()", "*x", "**x", "...", "b'a'", "1j", "10**30"],
    "A.Blur()",
]


def mutated(dice):
    text = dice.choice(SCRIPTS)
    if dice.random() < 0.2:
        return text[dice.randrange(len(text) // 2) : dice.randrange(len(text) // 2, len(text))]
    for _ in range(dice.randint(1, 3)):
        argument = dice.choice(list(re.finditer(r"(?<=[(=\[ ])[\w.]+(?=[,)\]])", text)))
        text = text[: argument.start()] + dice.choice(VALUES) + text[argument.end() :]
    return text


def test_mutated_code_gives_a_pipeline_that_can_be_saved_or_short_problems():
    dice, accepted = random.Random(0), 0
    for _ in range(250):
        reading = read_pipeline(text := mutated(dice))
        assert (reading.pipeline is None) == bool(reading.problems), text
        assert all(len(problem) < 300 and "too deeply" not in problem for problem in reading.problems), text
        if pipeline := reading.pipeline:
            accepted += 1
            assert str(parse_pipeline(str(pipeline), pipeline.dialect)) == str(pipeline), text
            assert all(str(parse_step(str(step), step.dialect)) == str(step) for step in pipeline.steps), text
    assert 50 < accepted < 220


def test_code_is_never_run(tmp_path):
    write = f"open({str(tmp_path / 'ran')!r}, 'w').write('x')"
    read_pipeline(f"{write}\nexec({write!r})\nCompose([Resize({write}), Lambda({write})])")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "before",
    [
        "while True:\n    n = 1",
        "n = 9 ** 9 ** 9",
        "n = [0] * 10**12",
        "n = '%999999999999d' % 1",
        "def f(x):\n    return f(x) + f(x)\nf(1)",
        "a = [1]\n" + "a = a + a\n" * 80,
        "a = [1]\n" + "a = [a, a]\n" * 80 + "n = a == a",
        "for a in range(60):\n for b in range(60):\n  for c in range(60):\n   for d in range(60): n = 1",
    ],
    ids=range(8),
)
def test_code_that_would_not_end_is_read(before):
    assert str(parse_pipeline(f"{before}\nCompose([Pad(1)])")) == "Pad(1)"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("a = [Pad(1)]\na.append(a)\nCompose(a)", "limit"),
        ("Compose([Pad(1)] * 1001)", "more than 1,000 steps"),
        ("Compose([" * 30 + "Pad(1)" + "])" * 30, "nested more than 20 deep"),
        ("Pad(" + "1 + " * 5000 + "1)", "too deeply"),
    ],
    ids=range(4),
)
def test_limits_are_named(code, message):
    assert message in read_pipeline(code).problems[0]
