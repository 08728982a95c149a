"""These checks report batches that fail in the transforms, the collation or the model."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from inspector.basics.advice import joined
from inspector.basics.wording import counted, differing_axes, listed, percent
from inspector.batches.diagnosis.chances import CERTAIN
from inspector.batches.diagnosis.evidence import Evidence
from inspector.batches.loader import loader_orders
from inspector.batches.outcome import Stop
from inspector.batches.picture import Shape
from inspector.batches.predicting.collation import collation_for
from inspector.batches.predicting.costs import memory_of
from inspector.batches.predicting.forecast import Fault, Forecast, Spread
from inspector.batches.step import Step
from inspector.findings import Finding, found
from inspector.findings.model import excluding

_FEW = 0.25
_MOST_RISKS = 3
_PLAIN_STOPS = ("unreadable-file", "stride-mismatch", "model-input", "batch-of-one", "out-of-memory")


def stopped(evidence: Evidence) -> Iterator[Finding]:
    for code in _PLAIN_STOPS:
        if stops := evidence.stops(code):
            files = evidence.files_of(stops)
            if stops[0].stage == "load":
                files += evidence.files_of(stop for stop in _hidden_stops(evidence) if stop.code == code)
            yield found(code, joined(f"It stops {counted(len(stops), 'batch')}: ", stops[0].error), files)


def raising_steps(evidence: Evidence) -> Iterator[Finding]:
    """Reports the steps that raise, even those on a branch that no sample takes in this epoch."""
    stops, risks = evidence.stops("transform-fails"), evidence.risks
    if evidence.outcome.device:  # The run has disproved a certain failure that it did not meet.
        risks = [risk for risk in risks if stops or risk.chance <= CERTAIN]
    if not stops and not risks:
        return
    files = [*evidence.files_of(stops), *(path for risk in risks for path in risk.files)]
    if stops and len(risks) <= 1 and all(risk.chance > CERTAIN for risk in risks):
        message = joined(f"It stops {counted(len(stops), 'batch')}: ", stops[0].error)
    else:
        now = f"It stops {counted(len(stops), 'batch')}." if stops else "No sample takes that branch with this seed."
        lines = [str(risk).rstrip(". ") + "." for risk in risks[:_MOST_RISKS]]
        more = [f"So can {counted(len(risks) - _MOST_RISKS, 'more step')}."] if risks[_MOST_RISKS:] else []
        message = " ".join([*lines, *more, now])
    yield found("transform-fails", message, files)


def _hidden_stops(evidence: Evidence) -> Iterator[Stop]:
    """Yields the stops of all bad samples, since a batch reports only its first."""
    samples = (at for batch in evidence.setup.epoch for at in batch.samples if at not in evidence.outcome.shapes)
    return filter(None, map(evidence.predictor.load, samples))


def shape_groups(evidence: Evidence) -> list[dict[int, object]]:
    """Returns, for each split whose samples cannot all be stacked, the shape of each sample that has to match."""
    setup, shapes = evidence.setup, evidence.outcome.shapes
    if setup.loader.collate == "list":
        return []
    collation, orders = collation_for(setup.training), loader_orders(setup.scan.dataset, setup.loader).values()
    groups = ({at: collation.what_must_match(shapes[at]) for at in order if at in shapes} for order in orders)
    return [keys for keys in groups if len(set(keys.values())) > 1]


def chance_of_mixing(evidence: Evidence) -> float:
    """Returns the probability that a shuffled epoch has a batch that cannot be stacked."""
    loader, passing = evidence.setup.loader, 1.0
    for keys in shape_groups(evidence):
        passing *= 1 - epoch_mixes(Counter(keys.values()).values(), loader.batch_size, loader.drop_last)
    return round(1 - passing, 12)


def shape_mismatch(evidence: Evidence) -> Iterator[Finding]:
    groups, failing, shapes = shape_groups(evidence), evidence.stops("shape-mismatch"), evidence.outcome.shapes
    is_random = _mixes_by_chance(evidence)
    if not groups and not failing:
        if is_random:
            yield _lucky_shapes(evidence)
        return
    members = [at for keys in groups for at in keys] or list(shapes)
    training = evidence.setup.training
    in_masks = len({shapes[at][0][: 1 if training.loader.pads else None] for at in members}) == 1
    counts = Counter(str(list(shapes[at][in_masks] or ())) for at in members)
    usual = [Counter(keys.values()).most_common(1)[0][0] for keys in groups]
    odd = [at for keys, most in zip(groups, usual, strict=True) for at, key in keys.items() if key != most]
    examples = listed((f"{shape} ({count:,})" for shape, count in counts.most_common()), 3)
    effect = _effect(evidence, groups, len(failing))
    message = f"{_why_shapes_differ(evidence)} There are {len(counts):,} shapes: {examples}. {effect}"
    files = list(dict.fromkeys([*evidence.files(odd, in_masks), *evidence.files_of(failing)]))
    remedies = []
    are_arrays = bool(files) and files[0].lower().endswith(".npy")  # Photos are better resized or converted.
    if are_arrays and odd and len(odd) <= max(1, _FEW * len(members)):
        shape, normal = shapes[min(odd)][in_masks], Counter(shapes[at][in_masks] for at in members).most_common(1)[0][0]
        message += f" {differing_axes(files[0], shape or (), normal or ())}"
        remedies.append(excluding(evidence.files(odd, in_masks), "Exclude the odd samples", safe=False))
    finding = found(
        "shape-mismatch", message, files, *remedies, severity="error" if failing or is_random else "warning"
    )
    has_channels = not in_masks or training.task == "image"
    if has_channels and len({(shapes[at][in_masks] or ())[:1] for at in members}) > 1 and not _sizes_differ(evidence):
        finding = replace(finding, fix="Give every sample the same channels, or exclude the odd ones.")
    yield finding


def _mixes_by_chance(evidence: Evidence) -> bool:
    """Says whether the draws alone can give a batch that cannot be stacked."""
    loader = evidence.setup.training.loader
    if loader.collate == "list" or loader.batch_size == 1:
        return False
    return any(not loader.pads or len({shape[0] for shape in own}) > 1 for own in evidence.random_shapes.values())


def _lucky_shapes(evidence: Evidence) -> Finding:
    shapes = sorted(set[Shape]().union(*evidence.random_shapes.values()))
    message = (
        f"{_why_shapes_differ(evidence)} An image can come out as {listed(map(list, shapes), 3)}. Only this seed hides "
        f"it, and an epoch fails with a chance of {percent(evidence.failure_chance)}."
    )
    return found("shape-mismatch", message, evidence.files(evidence.random_shapes, masks=False))


def _sizes_differ(evidence: Evidence) -> bool:
    sizes = {image[1:] for image, _ in evidence.outcome.shapes.values()}
    return len(sizes) > 1 and not evidence.setup.training.loader.pads


def _effect(evidence: Evidence, groups: list[dict[int, object]], failing: int) -> str:
    size = evidence.setup.loader.batch_size
    if size == 1 and groups:
        chance = batch_mixes(Counter(groups[0].values()).values(), 2)
        return (
            f"Only the batch size of 1 hides it: a shuffled batch of 2 would fail with a chance of {percent(chance)}."
        )
    now = f"{counted(failing, 'batch')} cannot be stacked" if failing else "Only this order hides it"
    return f"{now}, and a shuffled epoch fails with a chance of {percent(chance_of_mixing(evidence))}."


def _why_shapes_differ(evidence: Evidence) -> str:
    """Names each cause. Sizes come first, since a few gray images often hide among images of all sizes."""
    images = {image for image, _ in evidence.outcome.shapes.values()}.union(*evidence.random_shapes.values())
    causes = []
    if len({shape[1:] for shape in images}) > 1 and not evidence.setup.training.loader.pads:
        causes.append(_why_sizes_differ(evidence))
    if len({shape[0] for shape in images}) > 1:
        causes.append(f"{'They also' if causes else 'The images'} have different numbers of channels.")
    return " ".join(causes) or "The targets differ in shape."


def _why_sizes_differ(evidence: Evidence) -> str:
    pipeline = evidence.setup.pipeline
    if evidence.random_shapes and (step := _step_that_varies(evidence)):
        swaps_sides = step.type.swaps_sides or step.name == "Transpose"
        if step.type.random_size(step.arguments) and not swaps_sides:
            return f"{step.name} gives every sample a size of its own."
        if _can_all_be_equal(evidence):
            if swaps_sides:
                return f"{step.name} swaps height and width in some draws, and these images are not square."
            return f"{step.name} gives some draws another size than the rest."
    for step in reversed(pipeline.active):
        if step.type.fixes_one_side(step.arguments):
            return f"{step} fixes only one side, and these images have different proportions."
    return "The images have different sizes, and no step fixes both sides."


def _can_all_be_equal(evidence: Evidence) -> bool:
    """Says whether some draws give all images one size. Otherwise the draws are not the first thing to fix."""
    prospects = {own for own in evidence.predictor.prospects.values() if own.results}
    return bool(set.intersection(*({result.image.size for result in own.results} for own in prospects)))


def _step_that_varies(evidence: Evidence) -> Step | None:
    """Returns the step from which on a sample's size stays uncertain."""
    setup, culprit = evidence.setup, None
    header = setup.scan.images[min(evidence.random_shapes)].header
    assert header
    forecast = Forecast(setup.pipeline)
    spread: Spread = {(setup.training.loaded_image(header),): 1}
    for position, step in enumerate(setup.pipeline.steps):
        spread = forecast.after(step, (position,), spread)
        is_uncertain = len({own[0].size for own in spread if not isinstance(own, Fault)}) > 1
        culprit = (culprit or step) if is_uncertain else None
    return culprit


def lone_samples(evidence: Evidence) -> Iterator[Finding]:
    if (lone := evidence.setup.lone_samples) and not evidence.setup.loader.model:
        message = f"There is one sample in {counted(len(lone), 'batch')}, which fails with BatchNorm on a 1×1 map."
        yield found("batch-of-one", message, evidence.files(lone, masks=False), severity="note")


def too_large(evidence: Evidence) -> Iterator[Finding]:
    memory, size = memory_of(evidence.setup, evidence.outcome), evidence.setup.loader.batch_size
    if not memory or memory.largest_batch is None or evidence.stops("out-of-memory"):
        return
    if memory.largest_batch < size:
        yield found("out-of-memory", f"A batch of {size} does not fit. {memory}")


def batch_mixes(counts: Collection[int], batch_size: int) -> float:
    """Returns the probability that one random batch mixes groups of these sizes."""
    total = sum(counts)
    size = min(batch_size, total)
    return 1 - sum(
        math.prod((count - drawn) / (total - drawn) for drawn in range(size)) for count in counts if count >= size
    )


def epoch_mixes(counts: Collection[int], batch_size: int, drop_last: bool) -> float:
    """Returns the probability that some batch of a shuffled epoch mixes groups of these sizes."""
    rests = [count % batch_size for count in counts]
    if sum(rests) >= batch_size or (not drop_last and sum(map(bool, rests)) > 1):
        return 1.0
    pure = _log_orders([count // batch_size for count in counts]) + _log_orders(rests)
    return max(0.0, 1 - math.exp(pure - _log_orders(counts)))


def _log_orders(counts: Collection[int]) -> float:
    return math.lgamma(sum(counts) + 1) - sum(math.lgamma(count + 1) for count in counts)


CHECKS = (stopped, raising_steps, shape_mismatch, lone_samples, too_large)
