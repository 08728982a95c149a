"""These checks find corrections that can no longer be laid over their masks."""

from collections.abc import Iterable, Iterator

from inspector.basics.advice import joined
from inspector.basics.wording import counted, listed, listed_causes
from inspector.correcting.edits import AcceptChanges
from inspector.dataset.marks import sample_keys
from inspector.dataset.sources.corrected import CODES, LOST, STALE, Keeping
from inspector.findings.checks.objects import broken_labels
from inspector.findings.model import Finding, Remedy, excluding, found
from inspector.labeling.context import Context


def broken_corrections(context: Context) -> Iterator[Finding]:
    broken = broken_labels(context) if context.corrections.masks else {}
    for code in CODES:
        if causes := {mask: cause for mask, (own, cause) in broken.items() if own == code}:
            remedies = [_dropping(sample_keys(context.dataset, causes))]
            remedies += _keeping(context, list(causes)) if code == STALE else ()
            message = joined(f"{counted(len(causes), 'sample')} cannot be used. ", listed_causes(causes), ".")
            yield found(code, message, causes, *remedies, excluding(causes, safe=False))


def corrections_without_samples(context: Context) -> Iterator[Finding]:
    dataset, masks = context.as_scanned.dataset, context.corrections.masks
    if masks and (keys := sorted(masks.keys() - set(dataset.sample_keys if dataset.has_masks else ()))):
        message = f"The dataset lacks the masks of {counted(len(keys), 'corrected sample')}: {listed(keys, 3)}."
        fix = (
            "If you have changed the slice axis, go back to the one that you corrected."
            if dataset.slice_axis is not None
            else None
        )
        yield found(LOST, message, (), _dropping(keys), severity="warning", fix=fix)


def _dropping(keys: Iterable[str]) -> Remedy:
    keys = tuple(keys)
    return Remedy(
        "Drop the corrections", safe=False, effect=f"Drops {counted(len(keys), 'correction')}.", reverted=keys
    )


def _keeping(context: Context, masks: list[str]) -> Iterator[Remedy]:
    """Only the user knows whether a new mask has been moved already, as one that was copied back has."""

    def remedy(title: str, keeping: Keeping) -> Remedy:
        return Remedy(title, safe=False, edits=dict.fromkeys(masks, AcceptChanges(keeping)))

    if any(context.corrections.masks[key].placements for key in sample_keys(context.dataset, masks)):
        yield remedy("Keep only the paint", "paint")
        yield remedy("Keep the paint, and move the new masks too", "all")
    else:
        yield remedy("Keep the corrections on the new masks", "all")


CHECKS = (broken_corrections, corrections_without_samples)
