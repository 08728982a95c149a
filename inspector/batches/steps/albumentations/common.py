"""This module holds the parameters that Albumentations' steps share."""

from dataclasses import replace

from inspector.batches.picture import Picture
from inspector.batches.steps.kinds import one_of
from inspector.batches.steps.spec import FILL, MASK_FILL, Arguments, Call, Parameter, StepType, chance

BORDERS = {"constant": "constant", "replicate": "edge", "reflect": "symmetric", "reflect-101": "reflect"}
SAMPLING = (
    Parameter("interpolation", one_of("nearest", "nearest-exact", "bilinear", "bicubic", "box", "lanczos"), "bilinear"),
    Parameter("mask_interpolation", one_of("nearest"), "nearest"),
)
BORDER = (Parameter("border_mode", one_of(*BORDERS), "constant"), FILL, replace(MASK_FILL, default=0))


def sometimes(step: StepType, default: float, changes_size: bool = False) -> StepType:
    """Adds the probability `p`. If the step changes the size, the sample's draw decides whether it applies."""
    calls = step.calls
    assert calls

    def applies(picture: Picture, arguments: Arguments) -> bool:
        return arguments["p"] > 0 and (not changes_size or picture.draw <= arguments["p"])

    def gated(picture: Picture, arguments: Arguments) -> list[Call]:
        inner = calls(picture, arguments) if applies(picture, arguments) else []
        if changes_size or arguments["p"] == 1:
            return inner
        return [("RandomApply", {"calls": inner, "p": arguments["p"]})]

    return replace(
        step,
        parameters=(*step.parameters, chance(default)),
        predict=lambda picture, arguments: step.predict(picture, arguments) if applies(picture, arguments) else picture,
        calls=gated,
        random=step.random or default < 1,
        random_size=lambda arguments: step.random_size(arguments) or (changes_size and 0 < arguments["p"] < 1),
        dialects=("albumentations",),
    )
