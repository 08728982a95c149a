"""This module decides where an export's objects come from, and gives instance ids their classes."""

from collections import defaultdict
from dataclasses import replace

from inspector.basics.advice import Advice, joined
from inspector.basics.values import Value, distinct_color, is_reserved
from inspector.exporting.layouts import LAYOUTS
from inspector.exporting.settings import ExportSettings
from inspector.findings.checks.instances import block_size, instance_evidence
from inspector.labeling.context import Context
from inspector.palette import LabelClass, Palette, PaletteChoice
from inspector.palette.reserved import without_reserved


def object_origin(context: Context, settings: ExportSettings) -> tuple[str | None, list[str]]:
    """Returns `shapes`, `ids` or `regions`, with a note that says so. It is None for a layout of masks."""
    if not LAYOUTS[settings.layout].objects:
        return None, []
    if context.dataset.categories and settings.objects != "regions":
        return "shapes", ["Each annotated object is written whole, also where another covers it."]
    evidence = instance_evidence(replace(context, choice=context.whole.default_choice))
    if settings.objects == "ids" or (evidence and settings.objects == "auto"):
        otherwise = joined(
            f" {evidence} If they are classes, take regions", Advice(" (--objects regions)", option="objects"), "."
        )
        return "ids", [joined("Each value of a mask is one object.", otherwise if settings.objects == "auto" else "")]
    otherwise = joined(" If the values number objects, take those", Advice(" (--objects ids)", option="objects"), ".")
    note = "Each connected region of a class is one object, so objects that touch become one."
    return "regions", [joined(note, otherwise if settings.objects == "auto" else "")]


def with_classes_for_ids(context: Context) -> Context:
    """Replaces the default palette, which has a class for each id. Packed ids hold their class; others share one."""
    if context.choice.given:
        return context
    default = context.choice.palette
    ids = [value for label in without_reserved(default).classes for value in label.values]
    block = block_size({value for value in ids if isinstance(value, int)})
    members: dict[int, list[Value]] = defaultdict(list)
    for value in ids:
        if block and isinstance(value, int):
            members[value // block if value >= block else value].append(value)
        else:
            members[int(any(value[:3]) if isinstance(value, tuple) else value != 0)].append(value)
    index_of = {value: index for index, own in members.items() for value in own}
    for label in default.classes:
        for value in filter(is_reserved, label.values):
            members[index_of.get(label.values[0], 1)].append(value)
    names = {0: "background"} | ({} if block else {1: "object"})
    classes = (
        LabelClass(index, names.get(index, f"class {index}"), distinct_color(index), tuple(own))
        for index, own in members.items()
    )
    origin = f"the ids, divided by {block}" if block else "the ids, which all share one class"
    return replace(context, choice=PaletteChoice(Palette.of(classes, default.ignore), origin, given=True))
