"""Draws pipelines from all steps, and builds them in the real libraries."""

import ast
import os
from dataclasses import dataclass, field

import pytest
import torch
from torchvision import transforms
from torchvision.transforms import v2

from inspector.batches.protocol import RunRequest
from inspector.batches.run.epoch import run_epoch
from inspector.batches.steps import STEP_TYPES
from inspector.batches.steps.kinds import OPAQUE

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # Or importing it asks the network for its latest version.

VALUES = [-1, 0, 0.3, 1, 2, 5, 20, (0.1, 0.4), (0.4, 0.1), (0.5, 2.0), (-0.2, 0.2), (1, 3), (3, 7), (10, 20), (0, 0, 0)]
"""Each parameter gets any of these, so that many are invalid."""
FILTERS = {"nearest": 0, "bilinear": 1, "bicubic": 2, "box": 3, "lanczos": 4, "linear-exact": 5, "nearest-exact": 6}
BORDERS = {"constant": 0, "replicate": 1, "reflect": 2, "wrap": 3, "reflect-101": 4}
CONVERSIONS = {
    "v1": ["ToTensor()", "ToTensor()", "PILToTensor()"],
    "v2": ["ToTensor()", "ToImage()", "ToImage(), ToDtype(torch.float32, scale=True)"],
    "albumentations": ["ToFloat()", "Normalize(0.5, 0.2)"],
}


@dataclass
class Drawn:
    code: str
    changed: list = field(default_factory=list)
    """The (step, parameter, value) that were drawn at random."""


def require(dialect):
    if dialect == "albumentations":
        pytest.importorskip("albumentations", reason="needs Albumentations, from the peers extra")


def real_run(simulation):
    setup = simulation.setup
    return run_epoch(RunRequest.of(setup, setup.epoch, "cpu"), lambda *_: None)


def library(dialect):
    if dialect == "albumentations":
        import albumentations

        return albumentations
    return transforms if dialect == "v1" else v2


def built(code, dialect):
    return eval(f"Compose([{code}])", {**vars(library(dialect)), "torch": torch})


def example_of(kind):
    """Code in which this step applies to an RGB photo."""
    if kind.is_container:
        step = "Blur(p=1)" if kind.dialect == "albumentations" else "RandomInvert(1)"
        return f"{kind.name}(transforms=[{step}, {step}])"
    needs_floats = kind.needs_tensor or kind.name == "ConvertImageDtype"
    always = ", p=1" if kind.p_is_chance and any(one.name == "p" for one in kind.parameters) else ""
    return "ToTensor(), " * needs_floats + f"{kind.name}({(kind.example + always).removeprefix(', ')})"


def draw_pipeline(draw, dialect):
    drawn = Drawn("")
    steps = [_step(draw, dialect, drawn, depth=0) for _ in range(draw.randint(1, 3))]
    if draw.random() < 0.4:
        steps.insert(draw.randint(0, len(steps)), draw.choice(CONVERSIONS[dialect]))
    drawn.code = ", ".join(steps)
    return drawn


def _step(draw, dialect, drawn, depth):
    kinds = [kind for kind in STEP_TYPES[dialect].values() if not (kind.is_unknown or kind.needs)]
    if depth < 2 and draw.random() < 0.2:
        return _container(draw, draw.choice([kind for kind in kinds if kind.is_container]), drawn, depth)
    # Sizes are what a batch fails on, so those steps are drawn more often.
    sizing = [kind for kind in kinds if kind.geometry in ("resize", "crop", "pad") or kind.swaps_sides]
    kind = draw.choice(sizing if draw.random() < 0.3 else [kind for kind in kinds if not kind.is_container])
    arguments = _example(draw, kind)
    others = [one for one in kind.parameters if one.kind is not OPAQUE and one.name != "p"]
    others = [one for one in others if one.name != "fill_mask" or dialect == "albumentations"]
    # OpenCV never returns from a grid whose cells fold over.
    if others and draw.random() < 0.5 and kind.name != "GridElasticDeform":
        parameter = draw.choice(others)
        value = draw.choice(parameter.kind.choices or VALUES)
        arguments[parameter.name] = _spelled(parameter.name, value, dialect)
        drawn.changed.append((kind.name, parameter.name, value))
    if any(one.name == "p" for one in kind.parameters) and kind.p_is_chance:
        arguments["p"] = draw.choice(["1", "1", "0.5"])
    return f"{kind.name}({', '.join(f'{name}={text}' for name, text in arguments.items())})"


def _container(draw, kind, drawn, depth):
    count = 2 if kind.name == "OneOrOther" else draw.randint(1, 3)
    steps = ", ".join(_step(draw, kind.dialect, drawn, depth + 1) for _ in range(count))
    arguments = {"p": draw.choice([0.5, 1]), "n": draw.randint(1, count), "replace": draw.random() < 0.3}
    if kind.name == "RandomChoice":
        arguments["p"] = draw.choice([None, [draw.randint(1, 3) for _ in range(count)]])
    if kind.name == "SelectiveChannelTransform":
        steps = "Blur(p=1)"
    own = "".join(f", {one.name}={arguments[one.name]}" for one in kind.parameters if one.name in arguments)
    return f"{kind.name}(transforms=[{steps}]{own})"


def _example(draw, kind):
    """The step's example as code by parameter, with small random sizes."""
    code = (
        kind.example.replace("(100, 200)", "(8, 12)")
        .replace("200, 300", "10, 30")
        .replace("(200, 240, 280)", "(9, 14)")
        .replace("(4, 4), 4", "(2, 2), 1")
    )
    while "224" in code:
        code = code.replace("224", str(draw.randint(8, 30)), 1)
    call = ast.parse(f"step({code})", mode="eval").body
    positional = {one.name: ast.unparse(node) for one, node in zip(kind.parameters, call.args, strict=False)}
    return positional | {word.arg: ast.unparse(word.value) for word in call.keywords}


def _spelled(name, value, dialect):
    if not isinstance(value, str):
        return repr(value)
    if dialect == "albumentations":
        return repr(
            (BORDERS if name == "border_mode" else FILTERS if "interpolation" in name else {}).get(value, value)
        )
    owner = {"interpolation": "InterpolationMode", "policy": "AutoAugmentPolicy"}.get(name)
    if owner:
        return f"{owner}.{value.upper().replace('-', '_')}"
    return f"torch.{value}" if name == "dtype" else repr(value)
