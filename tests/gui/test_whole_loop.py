"""The whole loop in the window: open a COCO folder, find a wrong object, correct it with a click, export and train."""

import json
import runpy
from contextlib import closing

import numpy as np
import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO
from scipy import ndimage

import inspector
from inspector.dataset.objects.region import Region
from inspector.gui.correcting import model
from inspector.project.file import load_project, save_project
from inspector.project.model import Project
from inspector.project.review import ReviewSettings
from inspector.segmenting import Candidate, Segmenter
from inspector.work import Work
from tests.files import read, save, snapshot
from tests.gui.correcting.painting import Discs, stroke
from tests.reviewing.scenes import SIZE, scene

NAMES = {1: "apple", 2: "leaf", 3: "plum"}
WRONG, TRUTH = "07", scene(7)[1]


class SameColor(Discs):
    """This stands in for the model where that cannot be downloaded. It takes the region with the clicked color."""

    def encode(self, key, picture, work, part=None, ahead=False):
        if not ahead:
            self.picture = picture.astype(int)

    def segment(self, key, prompt, size, work):
        point = tuple(map(round, prompt.positive[0]))
        regions, _ = ndimage.label(np.abs(self.picture - self.picture[point]).max(axis=2) < 55)
        return [Candidate(score=1, logits=np.zeros(1), enlarge=lambda: Region.of(regions == regions[point]))]


@pytest.fixture(params=["real", "stand_in"])
def click_model(request, monkeypatch):
    if request.param == "stand_in":
        monkeypatch.setattr(model, "Segmenter", SameColor)
        return
    monkeypatch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)  # Each test has another home, and the library remembers the first.
    with closing(Segmenter()) as segmenter:
        try:
            segmenter.download(Work())
        except inspector.InspectorError as error:
            pytest.skip(f"needs the model: {error}")


def write_coco(root):
    """One apple is annotated as a plum."""
    images, annotations = [], []
    for number in range(20):
        picture, mask = scene(number)
        save(root / "images" / (name := f"{number:02}.png"), picture)
        images.append({"id": number, "file_name": name, "height": SIZE[0], "width": SIZE[1]})
        for index in NAMES:
            runs = coco_masks.encode(np.asfortranarray(mask == index, np.uint8))
            category = 3 if (name, index) == (f"{WRONG}.png", 1) else index
            place = {"id": len(annotations), "image_id": number, "category_id": category}
            annotations.append(place | {"segmentation": runs | {"counts": runs["counts"].decode()}, "iscrowd": 0})
    categories = [{"id": index, "name": name} for index, name in NAMES.items()]
    document = {"images": images, "annotations": annotations, "categories": categories}
    (root / "instances.json").write_text(json.dumps(document))
    return root


@pytest.mark.usefixtures("click_model")
def test_a_wrong_object_is_found_corrected_with_a_click_exported_and_trained_on(user, tiny_model, tmp_path):
    root, work, out = write_coco(tmp_path / "fruit"), tmp_path / "work.inspector", tmp_path / "out"
    before = snapshot(root)
    save_project(Project(inspector.open(root).source, review=ReviewSettings().with_model(str(tiny_model))), work)
    user.drop(work)
    tab = user.go_to("Review").show_part("Suspects")
    user.press("Find suspects")
    assert tab.queue.sample(tab.queue.row).name == WRONG
    assert "plum looks like apple" in user.text()

    user.press("Correct")
    user.keys("S")
    row, column = np.unravel_index(ndimage.distance_transform_edt(TRUTH == 1).argmax(), SIZE)
    stroke(user, (column, row), pane=tab.panes.image)
    user.keys("Return")
    user.type(str(out), user.go_to("Export").destination.field)
    user.press("Export")

    exported = read(next(out.rglob(f"masks/**/{WRONG}.png")))
    assert ((exported == 1) & (TRUTH == 1)).sum() > 0.9 * ((exported == 1) | (TRUTH == 1)).sum()
    assert np.array_equal(exported == 2, TRUTH == 2)
    assert np.array_equal(read(next(out.rglob("masks/**/08.png"))), scene(8)[1])
    script = runpy.run_path(str(out / "dataset.py"))
    assert np.array_equal(script["ExportedDataset"]()[int(WRONG)][1], exported)
    script["train"](2)

    inspector.export(work, tmp_path / "objects", layout="coco")
    objects = COCO(next((tmp_path / "objects/annotations").glob("*.json")))
    (image,) = (own["id"] for own in objects.imgs.values() if WRONG in own["file_name"])
    assert sorted(objects.cats[own["category_id"]]["name"] for own in objects.imgToAnns[image]) == list(NAMES.values())
    assert (len(load_project(work).corrections.masks), snapshot(root)) == (1, before)
