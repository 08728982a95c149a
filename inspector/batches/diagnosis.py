"""Turns an epoch's outcome into findings."""

from collections import Counter
from collections.abc import Iterable, Iterator

from inspector.batches.loader import loader_orders
from inspector.batches.outcome import Outcome, Stop
from inspector.batches.setup import Setup
from inspector.batches.steps.geometry import fixes_short_side
from inspector.findings import Finding, by_severity, found
from inspector.findings.labels import unmapped_values
from inspector.wording import counted, listed


def diagnose(setup: Setup, outcome: Outcome) -> tuple[Finding, ...]:
    findings = [*_stopped_early(setup, outcome), *_shape_mismatch(setup, outcome), *_target_shape(setup, outcome)]
    findings += _out_of_range(setup, outcome)
    if setup.targets.palette:
        findings += unmapped_values(setup.coverage)
    first = next((stop.code for stop in outcome.stops.values()), None)
    return by_severity(sorted(findings, key=lambda finding: finding.code != first))


def files_of(setup: Setup, stops: Iterable[Stop]) -> list[str]:
    samples = setup.scan.dataset.samples
    return [samples[sample].files[-1 if stop.in_mask else 0] for stop in stops for sample in stop.samples]


def _stops(outcome: Outcome, code: str) -> list[Stop]:
    return [stop for stop in outcome.stops.values() if stop.code == code]


def _stopped_early(setup: Setup, outcome: Outcome) -> Iterator[Finding]:
    for code in ("unreadable-file", "transform-fails"):
        if stops := _stops(outcome, code):
            yield found(code, f"It stops {counted(len(stops), 'batch')}: {stops[0].error}", files_of(setup, stops))


def _shape_mismatch(setup: Setup, outcome: Outcome) -> Iterator[Finding]:
    odd: list[Stop] = []
    shapes: Counter[str] = Counter()
    for order in loader_orders(setup.scan.dataset, setup.loader).values():
        known = {sample: outcome.shapes[sample] for sample in order if sample in outcome.shapes}
        if len(set(known.values())) > 1:
            part = 0 if len({image for image, _ in known.values()}) > 1 else 1
            usual = Counter(both[part] for both in known.values()).most_common(1)[0][0]
            odd.append(Stop("", "", "", tuple(at for at, both in known.items() if both[part] != usual), part == 1))
            shapes.update(str(list(both[part] or ())) for both in known.values())
    if not odd:
        return
    spread = listed(f"{shape} ({count:,})" for shape, count in shapes.most_common())
    failing = len(_stops(outcome, "shape-mismatch"))
    effect = f"{counted(failing, 'batch')} cannot be stacked" if failing else "only this order or batch size hides it"
    yield found(
        "shape-mismatch",
        f"Samples come out in {len(shapes)} shapes, {spread}, and {effect}. {_why_shapes_differ(setup, outcome)}",
        files_of(setup, odd),
        severity="error" if failing else "warning",
    )


def _why_shapes_differ(setup: Setup, outcome: Outcome) -> str:
    images = {image for image, _ in outcome.shapes.values()}
    if len({shape[0] for shape in images}) > 1:
        return "The images have different numbers of channels."
    if len(images) == 1:
        return "The masks differ in size or channels."
    for step in setup.pipeline.active:
        if step.name == "Resize" and fixes_short_side(step.arguments["size"]):
            return f"{step} fixes only the short side, and these images have different proportions."
    return "The images have different sizes, and no step fixes both sides."


def _target_shape(setup: Setup, outcome: Outcome) -> Iterator[Finding]:
    pairs = {sample: (image, target) for sample, (image, target) in outcome.shapes.items() if target}
    if layered := [sample for sample, (_, target) in pairs.items() if len(target) == 3]:
        yield found(
            "target-shape",
            f"Cross-entropy wants one class index per pixel, and {counted(len(layered), 'mask')} would reach it with "
            f"channels, as {list(pairs[layered[0]][1])}.",
            setup.scan.mask_files(layered),
        )
    if unequal := [sample for sample, (image, target) in pairs.items() if image[1:] != target[:2]]:
        image, target = pairs[unequal[0]]
        yield found(
            "target-shape",
            f"{counted(len(unequal), 'mask')} would reach the loss in another size than the image, such as "
            f"{list(target)} for {list(image)}.",
            setup.scan.mask_files(unequal),
            fix="Give each mask its image's size.",
        )


def _out_of_range(setup: Setup, outcome: Outcome) -> Iterator[Finding]:
    """From the scan as well, since a batch that stops earlier hides its labels."""
    targets, stops = setup.targets, _stops(outcome, "target-out-of-range")
    invalid: dict[int, list[int]] = {}
    for sample, (_, target) in outcome.shapes.items():
        facts = setup.scan.masks[sample]
        if facts and facts.header and target and len(target) == 2:
            labels = targets.labels(facts.entries, facts.header).tolist()
            if bad := [label for label in labels if not targets.is_valid(label)]:
                invalid[sample] = bad
    if invalid or stops:
        labels = sorted({label for bad in invalid.values() for label in bad})
        holds = f"The masks hold {listed(labels, 8)}" if labels else f"Padding adds a label ({stops[0].error})"
        yield found(
            "target-out-of-range",
            f"{holds}, but the loss takes 0 to {targets.classes - 1} and ignores {targets.ignore_index}.",
            [*setup.scan.mask_files(invalid), *files_of(setup, stops)],
        )
