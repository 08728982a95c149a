"""These checks report batches that fail in the transforms, the collation or the model."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from inspector.basics.advice import joined
from inspector.basics.wording import counted, differing_axes, listed, percent
from inspector.batches.diagnosis.evidence import Evidence
from inspector.batches.loader import loader_orders
from inspector.batches.outcome import Stop
from inspector.batches.predicting.collation import collation_for
from inspector.batches.predicting.costs import memory_of
from inspector.findings import Finding, found
from inspector.findings.model import excluding

_FEW = 0.25
_PLAIN_STOPS = ("unreadable-file", "transform-fails", "stride-mismatch", "model-input", "batch-of-one", "out-of-memory")


def stopped(evidence: Evidence) -> Iterator[Finding]:
    for code in _PLAIN_STOPS:
        if stops := evidence.stops(code):
            files = evidence.files_of(stops)
            if stops[0].stage in ("load", "transform"):
                files += evidence.files_of(stop for stop in _hidden_stops(evidence) if stop.code == code)
            yield found(code, joined(f"It stops {counted(len(stops), 'batch')}: ", stops[0].error), files)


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
    if not groups and not failing:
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
    finding = found("shape-mismatch", message, files, *remedies, severity="error" if failing else "warning")
    has_channels = not in_masks or training.task == "image"
    if has_channels and len({(shapes[at][in_masks] or ())[:1] for at in members}) > 1:
        finding = replace(finding, fix="Give every sample the same channels, or exclude the odd ones.")
    yield finding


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
    images, pipeline = {image for image, _ in evidence.outcome.shapes.values()}, evidence.setup.pipeline
    if len({shape[0] for shape in images}) > 1:
        return "The images have different numbers of channels."
    if len(images) == 1 or evidence.setup.training.loader.pads:
        return "The targets differ in shape."
    for step in reversed(pipeline.active):
        if step.type.random_size(step.arguments):
            return f"{step.name} gives every sample a size of its own."
        if step.type.fixes_one_side(step.arguments):
            return f"{step} fixes only one side, and these images have different proportions."
    return "The images have different sizes, and no step fixes both sides."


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


CHECKS = (stopped, shape_mismatch, lone_samples, too_large)
