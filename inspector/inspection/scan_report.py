"""This is what the `scan` command and function return."""

from dataclasses import dataclass
from typing import Any

from inspector.basics import values
from inspector.basics.decisions import Decision
from inspector.dataset import Dataset, Kind
from inspector.labeling.context import Context
from inspector.scanning import Scan, ValueCount


@dataclass(frozen=True, eq=False, repr=False)
class ScanReport:
    """The API publishes this class as `inspector.Scan`."""

    context: Context
    strict: bool = False

    def __repr__(self) -> str:
        return repr(self.facts)

    @property
    def facts(self) -> Scan:
        return self.context.whole

    @property
    def dataset(self) -> Dataset:
        return self.facts.dataset

    @property
    def sizes(self) -> dict[tuple[int, int], int]:
        return self.facts.sizes

    @property
    def values(self) -> tuple[ValueCount, ...]:
        return self.facts.values

    @property
    def errors(self) -> dict[str, str]:
        return self.facts.errors

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return self.context.account.decisions

    @property
    def ok(self) -> bool:
        """A scan only fails if it is strict, and then on an open question or a file that cannot be used."""
        return not (self.strict and (self.context.account.unsure or self.errors or self.dataset.ambiguous))

    def to_json(self) -> dict[str, Any]:
        scan, account = self.facts, self.context.account
        dataset, labels = scan.dataset, scan.dataset.label_counts
        names: dict[Any, str] = scan.census.categories.names if scan.census.categories else {}
        painted = {count.value: "painted" for count in self.values if values.is_reserved(count.value)}
        return {
            "format": dataset.format,
            "samples": len(dataset),
            "splits": dataset.splits,
            "mask_sets": list(dataset.mask_sets),
            "sizes": [{"height": size[0], "width": size[1], "samples": count} for size, count in self.sizes.items()],
            "values": [
                {"value": values.as_json(count.value), "pixels": count.pixels, "files": count.files}
                | ({"name": name} if (name := names.get(count.value, painted.get(count.value))) is not None else {})
                for count in self.values
            ],
            "classes": [{"index": i, "name": name, "samples": labels[name]} for name, i in dataset.classes.items()],
            "boxes": sum(table.count for table in scan.tables.values()) if dataset.kind is Kind.BOXES else None,
            "objects": sum(mask.drawn.objects for mask in scan.masks if mask and mask.drawn) if names else None,
            "corrected_masks": len(self.context.corrections.corrected_images(dataset)),
            "mask_set": dataset.mask_sets[0] if dataset.has_masks else None,
            "uncertain": bool(account.unsure),
            "notes": list(dataset.notes),
            "noise_values": len(self.values) - len(scan.clean_census.pixels_by_value),
            "unreadable": [{"file": path, "cause": cause} for path, cause in self.errors.items()],
            "unpaired": [*dataset.unpaired_images, *dataset.unpaired_masks],
            "ambiguous": [list(files) for files in dataset.ambiguous],
            "palette_warnings": list(self.context.choice.warnings),
            **account.to_json(),
        }
