"""These checks find corrections that can no longer be laid over their masks."""

from collections.abc import Iterable, Iterator

from inspector.basics.advice import joined
from inspector.basics.wording import counted, listed, listed_causes
from inspector.correcting.edits import AcceptChanges
from inspector.dataset.marks import sample_keys
from inspector.dataset.sources.corrected import LOST, STALE
from inspector.findings.checks.objects import broken_labels
from inspector.findings.model import Finding, Remedy, excluding, found
from inspector.labeling.context import Context


def broken_corrections(context: Context) -> Iterator[Finding]:
    broken = broken_labels(context) if context.corrections.masks else {}
    for code in (STALE, LOST):
        if causes := {mask: cause for mask, (own, cause) in broken.items() if own == code}:
            remedies = [_dropping(context, sample_keys(context.dataset, causes))]
            if code == STALE:
                edits = dict.fromkeys(causes, AcceptChanges())
                remedies.append(Remedy("Keep the corrections on the new masks", safe=False, edits=edits))
            message = joined(f"{counted(len(causes), 'sample')} cannot be used. ", listed_causes(causes), ".")
            yield found(code, message, causes, *remedies, excluding(causes, safe=False))


def corrections_without_samples(context: Context) -> Iterator[Finding]:
    dataset, masks = context.as_scanned.dataset, context.corrections.masks
    if masks and (keys := sorted(masks.keys() - set(dataset.sample_keys if dataset.has_masks else ()))):
        message = f"The dataset lacks the masks of {counted(len(keys), 'corrected sample')}: {listed(keys, 3)}."
        yield found(LOST, message, (), _dropping(context, keys), severity="warning")


def _dropping(context: Context, keys: Iterable[str]) -> Remedy:
    dropped = dict.fromkeys(keys)
    change = {"corrections.masks": context.corrections.with_masks(dropped).masks}
    return Remedy("Drop the corrections", change, safe=False, effect=f"Drops {counted(len(dropped), 'correction')}.")


CHECKS = (broken_corrections, corrections_without_samples)
