"""These helpers correct masks as the window does, and read the results back."""

import numpy as np

import inspector
from inspector.correcting.applying import corrections_folder
from inspector.dataset.objects.region import Region
from inspector.inspection import Inspection
from inspector.project.file import load_project, save_project
from inspector.project.model import Project
from inspector.scanning import scan_dataset
from inspector.work import Work


def project_for(root, palette=None, **options):
    path = root.parent / "work" / "work.inspector"
    save_project(Project(inspector.open(root, **options).source, palette), path)
    return path


def inspection_of(path):
    return Inspection.of(scan_dataset(inspector.open(path), Work()), load_project(path))


def sample_named(inspection, name):
    return next(sample for sample in inspection.context.whole.dataset.samples if sample.name == name)


def edit(path, name, mask_edit):
    """Applies an edit, and returns the number of pixels that it changed."""
    inspection = inspection_of(path)
    folder = corrections_folder(path, inspection.scan.dataset)
    edited = inspection.edit_masks({sample_named(inspection, name).image: mask_edit}, folder, Work())
    save_project(inspection.with_edited(edited).project, path)
    return edited.pixels


def edit_palette(path, change):
    inspection = inspection_of(path)
    save_project(inspection.project.changed({"palette": change(inspection.context.choice.palette)}), path)


def labels(path, name):
    inspection = inspection_of(path)
    return inspection.labeler().labels(sample_named(inspection, name)).indices


def box(top, left, bottom, right):
    return Region(top, left, np.ones((bottom - top, right - left), bool))


def pixels(region, size):
    where = np.zeros(size, bool)
    where[region.window] = True
    return where
