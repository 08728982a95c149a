"""This layer follows an image and its mask through a Dataset, from their files to the sample that it returns."""

import ast
from dataclasses import replace
from typing import Any

from inspector.batches.parsing.flow.functional import dialect_of_function, step_for
from inspector.batches.parsing.flow.methods import Methods
from inspector.batches.parsing.flow.script import called_name
from inspector.batches.parsing.flow.trails import (
    IMAGE_KEYS,
    MASK_KEYS,
    pictures_in,
    through_unknown,
    trail_after,
    trail_from_file,
)
from inspector.batches.parsing.flow.values import (
    Arguments,
    Function,
    Open,
    Premises,
    Sample,
    Stage,
    StepCall,
    Trail,
    Use,
    merged,
)
from inspector.batches.parsing.words import speaks_of_targets, speaks_of_transforms, training_sign

LOADING = ("__getitem__", "__call__")
_SEEDING = {"seed", "manual_seed", "set_rng_state", "setstate", "set_state"}


class Images(Methods):
    is_in_image_folder = False
    """The walk does what ImageFolder would do with a transform."""

    def follow_pictures(
        self, result: Open, callee: Any, holder: Any, arguments: Arguments, premises: dict[int | str, Premises]
    ) -> None:
        """Gives a call's result the trails of the pictures in it. Outside a Dataset, those are mostly for display."""
        assert isinstance(result.node, ast.Call)
        if called_name(result.node) == "resize":
            self.resizes.append(Stage(result, result.node, self.context))
        loads = any(one.name in LOADING or speaks_of_transforms(one.name) for one in self.stack)
        if not loads and not self.is_in_image_folder and self.script.pipeline_sites:
            return
        if isinstance(callee, StepCall):
            self._through_step(result, callee, arguments)
        elif isinstance(callee, Open) and (step := self._functional(callee, arguments, result.node, premises)):
            self._through_step(result, step, replace(arguments, positional=arguments.positional[:1]), is_function=True)
        elif isinstance(callee, Open) and (trail := trail_from_file(callee, arguments, result.node)):
            result.trail = trail
        elif pictures := pictures_in([holder, *arguments.positional, *arguments.keywords.values()]):
            first, *others = (picture.trail for picture in pictures if picture.trail)
            result.trail = trail_after(first, result, arguments)
            if partner := next((one for one in others if one.reading is not first.reading), None):
                result.mask_trail = through_unknown(partner, result)
        if not result.trail:
            return
        if any(premise.text for premise in (*self.context, *arguments.premises)) and not result.trail.steps:
            result.trail = replace(result.trail, is_sure=False)
        for made in () if result.trail.is_mask else result.trail.steps:
            if len(result.trail.stages) > len(made.trail.stages):
                made.trail = result.trail

    def note_sample(self, returned: Any, function: Function | None = None) -> None:
        """Tells each pipeline which sample it is part of. Without a `function`, ImageFolder returns the sample."""
        items = _items_of(returned)
        views = pictures_in(list(items.values())[:1])
        named = (value for key, value in items.items() if key in IMAGE_KEYS)
        image = next(iter(pictures_in(list(named)) or views or pictures_in(list(items.values()))), None)
        if image is None or image.trail is None:
            return
        others = {key: value for key, value in items.items() if isinstance(value, Open) and value is not image}
        masks = sorted(others, key=lambda key: not speaks_of_targets(f"{key} {others[key].name}"))
        trails = (others[key].trail for key in masks)
        mask = next((one for one in trails if one and _is_apart(one, image.trail)), None)
        owner = function.owner.node if function and function.owner else None
        sample = Sample(
            image.trail,
            mask,
            is_own=function is not None,
            is_seeded=function is not None and bool(_SEEDING & self.script.mentions(function.node)),
            views=sum(view.trail is not None and view.trail.reading is image.trail.reading for view in views),
            is_for_validation=owner is not None and training_sign(owner.name) < 0,
        )
        self.samples.append(sample)
        for made in mask.steps if mask else ():
            if made not in image.trail.steps:
                made.uses.append(Use("passed", keyword="mask"))

    def _functional(
        self, callee: Open, arguments: Arguments, node: ast.Call, premises: dict[int | str, Premises]
    ) -> StepCall | None:
        dialect = dialect_of_function(callee)
        if not dialect or not (step := step_for(callee, arguments)):
            return None
        name, own = step
        own.premises = merged(*(rests_on for place, rests_on in premises.items() if place != 0))
        return self.record(name, dialect, own, node)

    def _through_step(self, result: Open, step: StepCall, arguments: Arguments, is_function: bool = False) -> None:
        given, keywords = arguments.positional, arguments.keywords
        if len(given) == 1 and isinstance(given[0], dict):  # The whole sample goes in.
            given, keywords = [], given[0]
        elif len(given) == 1 and isinstance(given[0], tuple | list):
            given = list(given[0])
        images = [*given[:1], *(keywords[key] for key in IMAGE_KEYS if key in keywords)]
        masks = [*given[1:2], *(keywords[key] for key in MASK_KEYS if key in keywords)]
        stage = Stage(
            step,
            result.node,
            self.context,
            positional=len(arguments.positional),
            takes_mask=bool(masks) or arguments.rest is not None,
            is_function=is_function,
        )
        is_sure = not any(premise.text for premise in arguments.premises)
        result.trail = _trail_among(images, is_sure).through(stage)
        if masks:
            result.mask_trail = replace(_trail_among(masks, is_sure).through(stage), is_mask=True)


def _trail_among(values: list[Any], is_sure: bool) -> Trail:
    trail = next((picture.trail for picture in pictures_in(values)), None) or Trail()
    return trail if is_sure or trail.steps else replace(trail, is_sure=False)


def _items_of(returned: Any) -> dict[Any, Any]:
    """Returns the parts of a sample by their keys, which for a tuple are written as in `[0]`."""
    if isinstance(returned, Open) and returned.mask_trail:
        returned = (returned, replace(returned, trail=returned.mask_trail))
    if isinstance(returned, dict):
        return returned
    return {f"[{at}]": item for at, item in enumerate(returned if isinstance(returned, tuple) else [returned])}


def _is_apart(trail: Trail, image: Trail) -> bool:
    """Tells a mask from a second view of the image."""
    if trail.reading:
        return trail.reading is not image.reading
    return any(stage.takes_mask for stage in trail.stages)
