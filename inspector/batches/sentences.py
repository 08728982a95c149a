"""This module words what a simulation assumes, and what its first batch holds."""

from collections.abc import Iterator

from inspector.basics.advice import joined
from inspector.basics.wording import counted, listed
from inspector.batches.guesses import guesses_of, mask_guess_of, spelled_mode
from inspector.batches.models import model_named
from inspector.batches.outcome import Outcome
from inspector.batches.picture import Shape
from inspector.batches.pipeline import Pipeline
from inspector.batches.setup import Setup
from inspector.batches.step import Step
from inspector.batches.steps.albumentations import has_albumentations
from inspector.batches.steps.unknown import KEEPS_SHAPE, assumed_effect
from inspector.dataset import Kind
from inspector.dataset.image_folder import skipped_by_image_folder

_LIBRARIES = {"v1": "torchvision v1", "v2": "torchvision v2", "albumentations": "Albumentations 2"}
_MEANINGS = {
    "valid": "valid is True for the rows that are boxes, and False for padding.",
    "crops": (
        "For TensorFlow's crop_and_resize, boxes are y1, x1, y2, x2 from 0 to 1, and box_indices is a vector of each "
        "box's image, below the batch size. For torchvision's roi_align, rois are that index and x1, y1, x2, y2 "
        "in pixels."
    ),
}


def first_batch_sentence(outcome: Outcome) -> str:
    tensors = (f"{name} {_spelled(shape)}" for name, shape in outcome.first_batch.items())
    which = "A batch that passes" if outcome.stops else "The first batch"
    meanings = (_MEANINGS[name] for name in outcome.first_batch if name in _MEANINGS)
    return " ".join([f"{which} is {', '.join(tensors)}.", *meanings])


def caveat_of(setup: Setup) -> str:
    """Returns the sentences that a verdict needs where it rests on assumptions about the code, or nothing."""
    assumed = []
    if setup.unknown_steps:
        assumed.append(f"on the assumption that {_unknown_effects(setup)}")
    on_mask = mask_guess_of(setup)
    guesses = [*guesses_of(setup), on_mask, *(choice.summary for choice in setup.choices if not choice.sure)]
    if count := sum(map(bool, guesses)):
        assumed.append(f"on {'guesses' if count > 1 else 'a guess'} about what the code leaves open")
    sentences = [f"This rests {', and '.join(assumed)}."] if assumed else []
    if on_mask:
        sentences.append(on_mask)
    if setup.notes("old"):
        sentences.append(_on_version(setup.pipeline))
    if setup.pipeline.unused_values:
        sentences.append("Not every given value is used.")
    return " ".join(sentences)


def _on_version(pipeline: Pipeline) -> str:
    if pipeline.dialect != "albumentations":
        return "The code is written for an older version, and today's library may refuse it."
    if pipeline.is_version_1:
        return "The code is read as in Albumentations 1, and today's library may refuse it."
    return "This is what Albumentations 2 does, which ignores some of the arguments."


def _unknown_effects(setup: Setup) -> str:
    effects = dict.fromkeys((_short_name(step), assumed_effect(step.arguments)) for step in setup.unknown_steps)
    clauses = [f"{name} {effect}" for name, effect in effects if effect != KEEPS_SHAPE]
    if keeping := [name for name, effect in effects if effect == KEEPS_SHAPE]:
        clauses.append(f"{listed(keeping, 3)} {'keep the shape' if keeping[1:] else KEEPS_SHAPE}")
    return listed(clauses, 3, " and that ")


def _short_name(step: Step) -> str:
    return "a lambda" if step.title.startswith("lambda") else step.title.partition("(")[0]


def assumptions_of(setup: Setup, is_run: bool = False) -> str:
    return joined(*_on_loading(setup), *_on_steps(setup, is_run), *_on_training(setup), separator=" ")


def _on_steps(setup: Setup, is_run: bool) -> Iterator[str]:
    steps = setup.steps
    yield from setup.notes("default")
    if setup.pipeline.lacks_tensor and setup.training.pipeline.loading.ending == "converts":
        yield "No step makes a tensor, so your Dataset is assumed to make one, as ToTensor does."
    yield from dict.fromkeys(filter(None, (step.type.roughly(step.arguments) for step in steps if not step.problem)))
    for name, needs in {step.name: step.type.needs for step in steps if step.type.needs}.items():
        yield f"{name} needs {needs} from your Dataset, which is assumed, and a run only imitates it."
    if not (own := [step for step in steps if step.runs_in_albumentations]):
        return
    if has_albumentations():
        if is_run:
            yield "The steps ran in Albumentations itself, on the CPU."
        return
    yield "Albumentations 2 is not installed, so pictures and runs imitate it with torchvision: only shapes are exact."
    if skipped := list(dict.fromkeys(step.name for step in own if not step.type.calls)):
        yield f"They leave out the effect of {listed(skipped, 6)}."


def _on_loading(setup: Setup) -> Iterator[str]:
    training, dataset = setup.training, setup.scan.dataset
    mode, in_code = spelled_mode(training.image_mode), training.pipeline.loading.image_mode
    if in_code == training.image_mode:
        mode += ", as in the code"
    elif in_code:
        mode += f", though the code loads them as {spelled_mode(in_code)}"
    library = "Albumentations 1" if training.pipeline.is_version_1 else _LIBRARIES[training.pipeline.dialect]
    yield f"Images are loaded as {mode}, and transformed as in {library}."
    if skipped := [sample.image for sample in dataset.samples if skipped_by_image_folder(dataset, sample)]:
        yield f"ImageFolder skips {listed(skipped)}, and so does this."
    if dataset.kind in (Kind.BOXES, Kind.PICTURES) or dataset.yuv:
        yield from dataset.notes
    if dataset.has_masks:
        as_stored = 'go through convert("L")' if setup.loader.processor else "are taken as stored"
        yield f"Masks {'go through the palette' if training.palette else as_stored}."
        if corrected := len(setup.context.corrections.corrected_images(dataset)):
            outcome = (
                "left out" if setup.as_stored else "applied, so this holds for an export, not for the stored masks"
            )
            yield f"Your corrections of {counted(corrected, 'mask')} are {outcome}."
        if setup.mask_pipeline is None:
            yield "Each mask is assumed to get the same resizes, crops and flips as its image."
        else:
            yield (
                "Each mask goes through its own steps, like an image."
                if setup.mask_pipeline.active
                else "No step is applied to the masks."
            )
    if training.image_fixes or (training.labeler and training.labeler.repairs):
        yield "The project's repairs and image fixes are applied, so these are the batches of its export."


def _on_training(setup: Setup) -> Iterator[str]:
    training, dataset, loader = setup.training, setup.scan.dataset, setup.loader
    if training.task == "mask2former":
        yield f"The processor has its default sizes, and ignore_index={loader.ignore_index}."
    if training.box_texts:
        yield "Text in the tables becomes its place among its column's sorted texts."
    if training.task == "labels" and loader.loss == "cross-entropy" and (dataset.has_masks or dataset.classes):
        ignoring = f" and ignore_index={training.ignore_index}; torch's own default is -100"
        yield f"Cross-entropy has {counted(training.classes, 'class')}{ignoring if dataset.has_masks else ''}."
    if loader.model and model_named(loader.model).segments != dataset.has_masks:
        yield f"{loader.model} is not made for these targets, so it is tried apart from the loss."


def _spelled(shape: Shape | list[Shape]) -> str:
    return f"as a list of {listed(map(list, shape), 2)}" if isinstance(shape, list) else str(list(shape))
