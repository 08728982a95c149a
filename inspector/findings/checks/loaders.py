"""These checks find files and folders that this program can read, but Pillow or ImageFolder cannot."""

import os
from collections.abc import Iterator, Mapping

from inspector.basics.wording import counted, listed, listed_causes
from inspector.dataset import Dataset
from inspector.dataset.decoding import Header
from inspector.dataset.image_folder import EmptyClasses, empty_classes
from inspector.findings.model import Finding, Severity, found
from inspector.labeling.context import Context


def empty_class_finding(dataset: Dataset, roots: list[EmptyClasses]) -> Finding:
    folders = [folder for root in roots for folder in root.folders]
    names = listed(os.path.relpath(folder, dataset.source.path) for folder in folders)
    message = f"ImageFolder finds no file that it accepts in {counted(len(folders), 'class folder')}: {names}."
    return found("empty-class", message, folders)


def refusal_finding(errors: Mapping[str, str], severity: Severity = "error", fix: str | None = None) -> Finding:
    message = f"Image.open fails on {counted(len(errors), 'file')}. {listed_causes(errors)}."
    return found("pillow-refuses", message, errors, severity=severity, fix=fix)


def empty_class_folders(context: Context) -> Iterator[Finding]:
    if roots := empty_classes(context.whole.dataset):
        yield empty_class_finding(context.dataset, roots)


def refused_files(context: Context) -> Iterator[Finding]:
    errors: dict[str, str] = {}
    expected: dict[str, str] = {}
    for headers in _headers_by_role(context):
        own = {path: header.pillow_error for path, header in headers.items() if header.pillow_error}
        # If most files are such TIFFs, the user must already read them without Pillow.
        is_usual = 2 * sum(headers[path].format == "TIFF" for path in own) > len(headers)
        (expected if is_usual else errors).update(own)
    if errors:
        yield refusal_finding(errors)
    if expected:
        yield refusal_finding(expected, "note", "Read them with tifffile or rasterio, or with an export's dataset.py.")


def misread_files(context: Context) -> Iterator[Finding]:
    if losses := {path: header.pillow_loss for path, header in _headers(context) if header.pillow_loss}:
        examples = listed_causes({path: f"it {loss}" for path, loss in losses.items()})
        message = f"Pillow misreads {counted(len(losses), 'file')}. {examples}."
        yield found("pillow-misreads", message, losses)


def unfinished_files(context: Context) -> Iterator[Finding]:
    if files := [path for path, header in _headers(context) if header.is_unfinished]:
        names = listed(map(os.path.basename, files), 3)
        message = f"The end is missing from {counted(len(files), 'PNG file')} whose pixels are all there: {names}."
        yield found("unfinished-file", message, files)


def _headers_by_role(context: Context) -> list[dict[str, Header]]:
    errors = context.scan.errors
    annotations = {path: header for path, header in context.scan.annotation_headers().items() if path not in errors}
    return [dict(context.images()), annotations]


def _headers(context: Context) -> Iterator[tuple[str, Header]]:
    return (pair for headers in _headers_by_role(context) for pair in headers.items())


CHECKS = (empty_class_folders, refused_files, misread_files, unfinished_files)
