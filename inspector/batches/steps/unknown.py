"""This module describes the step that stands for a Lambda, a home-made class or anything else that is not known."""

from dataclasses import replace

from inspector.basics.wording import counted
from inspector.batches.picture import Picture
from inspector.batches.steps.kinds import COUNT, TEXT, Parameter, optional, sequence_of
from inspector.batches.steps.spec import DIALECTS, UNKNOWN, Arguments, StepType, no_calls

KEEPS_SHAPE = "keeps the shape"


def _predict(picture: Picture, arguments: Arguments) -> Picture:
    """Keeps the shape unless the user gives another. The type and the values are no longer known."""
    picture = picture.resized(*(arguments["size"] or picture.size))
    if picture.role == "mask":
        return picture
    channels = arguments["channels"] or picture.channels
    return replace(
        picture,
        channels=channels,
        indexed=picture.indexed and not arguments["channels"],
        crops=0,
        span=None,
        scaled=False,
        unsure_form=True,
        unsure_dtype=True,
    )


def assumed_effect(arguments: Arguments) -> str:
    """Says what the step is taken to do, as in `gives 3 channels`."""
    size, channels = arguments["size"], arguments["channels"]
    effects = [f"{size[0]} × {size[1]} pixels"] if size else []
    effects += [counted(channels, "channel")] if channels else []
    return f"gives {' and '.join(effects)}" if effects else KEEPS_SHAPE


STEP_TYPES = (
    StepType(
        UNKNOWN,
        "Stands for code that is not simulated. It keeps the shape, unless you give its channels or its size.",
        _predict,
        "'my_step'",
        extras=(
            Parameter("code", TEXT),
            Parameter("channels", optional(COUNT), None),
            Parameter("size", optional(sequence_of(COUNT, 2)), None),
        ),
        calls=no_calls,
        dialects=DIALECTS,
    ),
)
