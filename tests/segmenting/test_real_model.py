"""The default model, which these tests download."""

from pathlib import Path

import numpy as np
import pytest

from inspector.dataset.masks.mask import resized
from inspector.reviewing.models import CLICK_MODEL, WEIGHTS, folder_of
from inspector.reviewing.suspects import Area, Suspect
from inspector.segmenting import Prompt, snapped
from inspector.work import Work
from tests.reviewing.scenes import box_of, scene
from tests.segmenting.clicking import clicked_ious, iou, pixels_of
from tests.segmenting.reference import Reference

PICTURE, MASK = scene(0, (300, 1100))


def test_the_announced_size_is_that_of_the_download(real_segmenter, monkeypatch):
    size = Path(folder_of(CLICK_MODEL), WEIGHTS).stat().st_size
    monkeypatch.setattr("inspector.reviewing.models.folder_of", lambda *_: None)
    assert real_segmenter.pending_download().bytes == size


def test_a_click_or_a_box_finds_each_object(real_segmenter):
    real_segmenter.encode("scene", PICTURE, Work())
    for truth in (MASK == 1, MASK == 2, MASK == 3):
        assert min(clicked_ious(real_segmenter, "scene", truth, 2)) > 0.95
        (boxed,) = real_segmenter.segment("scene", Prompt(box=box_of(truth)), MASK.shape, Work())
        assert iou(pixels_of(boxed.region, MASK.shape), truth) > 0.95


def test_answers_are_those_of_transformers(real_segmenter):
    real_segmenter.encode("scene", PICTURE, Work())
    reference, prompt = Reference(folder_of(CLICK_MODEL), PICTURE), Prompt().clicked((150, 550))
    first = real_segmenter.segment("scene", prompt, (600, 2200), Work())
    later = prompt.clicked((10, 10), False, first[0])
    for own, ours in ((prompt, first), (later, real_segmenter.segment("scene", later, (600, 2200), Work()))):
        masks, scores = reference.masks(own, (600, 2200), several=own is prompt)
        assert [candidate.score for candidate in ours] == pytest.approx(scores, abs=0.1)
        assert iou(pixels_of(ours[0].region, (600, 2200)), masks[0]) > 0.99


def test_the_model_snaps_a_missing_object(real_segmenter):
    area = np.roll(resized(MASK == 2, (20, 70)), 1, axis=0)
    suspect = Suspect("missing-object", 2.0, box_of(MASK == 2), 0, 2, area=Area.of(area))
    labels = np.where(MASK == 2, 0, MASK)
    result = snapped(suspect, labels, PICTURE, real_segmenter)
    assert result.way == "model"
    assert iou(suspect.proposal(labels) == 2, MASK == 2) < 0.9 < 0.97 < iou(result.labels == 2, MASK == 2)
