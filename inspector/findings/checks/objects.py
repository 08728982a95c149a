"""These checks report what was wrong with the annotations that masks are drawn from, and with volumes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator

from inspector.basics.wording import counted, listed
from inspector.dataset.sources.corrected import CODES
from inspector.findings.model import RULES, Finding, Remedy, Severity, excluding, found
from inspector.labeling.context import Context

_Faults = dict[str, dict[str, list[str]]]
"""For each code, this gives the texts by the id or the path of what has them."""

_OTHER_ORDERS = {"smallest-on-top": "Put the smallest object on top", "file-order": "Paint in the file's order"}


def broken_labels(context: Context) -> dict[str, tuple[str, str]]:
    """Returns the code and the cause for each mask whose file can be read, and whose labels cannot be used."""
    return {
        sample.annotation_id: (mask.error_code, mask.error)
        for sample, _, mask in context.scan
        if mask and mask.error and mask.error_code and mask.error_code != "unreadable-file"
    }


def unusable_labels(context: Context) -> Iterator[Finding]:
    faults: _Faults = defaultdict(dict)
    for own, (code, cause) in broken_labels(context).items():
        faults[code][own] = [cause]
    for code, causes in faults.items():
        message = f"{counted(len(causes), 'sample')} cannot be used. {_examples(causes)}."
        if code not in CODES:
            yield found(code, message, causes, excluding(causes), severity="error")


def flawed_labels(context: Context) -> Iterator[Finding]:
    dataset = context.dataset
    if not (dataset.flaws or dataset.categories):
        return
    faults: _Faults = defaultdict(lambda: defaultdict(list))
    kept = {sample.annotation_id for sample in dataset.samples}
    excluded = {sample.annotation_id for sample in context.whole.dataset.samples} - kept
    in_masks = (
        (s.annotation_id, flaw) for s, _, mask in context.scan if mask and mask.drawn for flaw in mask.drawn.flaws
    )
    for own, flaw in (*dataset.flaws, *in_masks):
        if own not in excluded:
            faults[flaw.code][own].append(flaw.text)
    for code, texts in faults.items():
        samples = [own for own in texts if own in kept]
        where = counted(len(texts), "sample" if samples else "file")
        remedies = [*_other_orders(context)] if code == "covered-object" else []
        remedies += [excluding(samples, safe=False)] if samples else []
        severity: Severity | None = "warning" if RULES[code].severity == "error" else None
        yield found(code, f"This affects {where}. {_examples(texts)}.", texts, *remedies, severity=severity)


def similar_categories(context: Context) -> Iterator[Finding]:
    """Finds classes such as `car` and `Car`, which tools with free text for labels let through."""
    spellings = defaultdict(list)
    for label in context.choice.palette.classes if context.dataset.categories else ():
        spellings[re.sub(r"[\s_.-]+", "", label.name.casefold())].append(label.name)
    if alike := [names for names in spellings.values() if len(set(names)) > 1]:
        pairs = listed((" and ".join(map(repr, names)) for names in alike), 3, "; ")
        yield found("similar-categories", f"Each spelling is a class of its own: {pairs}.", ())


def _other_orders(context: Context) -> Iterator[Remedy]:
    chosen = next((one.chosen for one in context.account.decisions if one.code == "overlaps"), None)
    if chosen == "ignore":
        return
    answer = "file-order" if chosen == "smallest-on-top" else "smallest-on-top"
    overlapping = sum(bool(mask and mask.drawn and mask.drawn.hidden_pixels) for mask in context.scan.masks)
    effect = f"Paints {counted(overlapping, 'mask')} anew."
    yield Remedy(_OTHER_ORDERS[answer], {"source.overlaps": answer}, safe=False, effect=effect)


def _examples(texts: dict[str, list[str]]) -> str:
    """Lists the first few faults with their places. All slices of a volume may have the same one."""
    examples: dict[tuple[str, str], str] = {}
    for own, faults in texts.items():
        for text in faults:
            examples.setdefault((own.partition("#")[0], text), f"{os.path.basename(own)}: {text}")
    return listed(examples.values(), 3, "; ")


CHECKS = (unusable_labels, flawed_labels, similar_categories)
