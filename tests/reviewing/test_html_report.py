"""The HTML page of a review, from suspects that the test states."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

import inspector
from inspector.dataset.masks.moves import Move
from inspector.inspection import Inspection
from inspector.project.model import Project
from inspector.reviewing.html_report import write_review
from inspector.reviewing.pictures import view_suspect
from inspector.reviewing.result import RankedSample, Review
from inspector.reviewing.suspects import Area, Suspect
from inspector.scanning import scan_dataset
from inspector.work import Work
from tests.files import stripes, write_pairs

SIZE = (60, 120)
MIRRORED = Suspect("mirrored", 3, (0, 0, *SIZE), move=Move(2))


def context_of(root, names, image_size=SIZE):
    images = {name: np.zeros((*image_size, 3), np.uint8) for name in names}
    dataset = inspector.open(write_pairs(root, dict.fromkeys(names, stripes([0, 1, 2], SIZE)), images))
    return Inspection.of(scan_dataset(dataset, Work()), Project(dataset.source)).context


def patch():
    pixels = np.zeros(SIZE, bool)
    pixels[20:40, 10:30] = True
    return Suspect("wrong-class", 2, (20, 10, 40, 30), 0, 2, area=Area.of(pixels))


def page_of(context, suspects, path, **more):
    pairs = zip(context.dataset.samples, suspects, strict=True)
    ranked = tuple(RankedSample(sample.image, 1, (one,) if one else ()) for sample, one in pairs)
    write_review(Review(ranked, {0: "<b>road", 1: "sky", 2: "car"}, context.account, **more), context, path, Work())
    return path.read_text(encoding="utf-8")


def test_the_page_draws_the_suspects_and_keeps_texts_as_text(tmp_path):
    context = context_of(tmp_path / "flags", ["a&b", "c", "fine"])
    page = page_of(context, [patch(), MIRRORED, None], tmp_path / "review.html", notes=("<i>A note.",))
    assert all(part in page for part in ("2 of 3 samples suspect", "a&amp;b.png", "&lt;b&gt;road", "&lt;i&gt;A note"))
    assert not any(part in page for part in (str(tmp_path), "fine.png", "<b>road", "http"))
    found = re.findall(r'base64,([^"]+)" alt="(\w+) of images.c\.png', page)
    pictures = {caption: np.array(Image.open(io.BytesIO(base64.b64decode(data))), int) for data, caption in found}
    assert list(pictures) == ["Image", "Label", "Proposal", "Difference"]
    assert np.abs(pictures["Label"][:, ::-1] - pictures["Proposal"]).mean() < 2
    assert np.abs(pictures["Label"] - pictures["Proposal"]).mean() > 5


def test_a_suspect_whose_image_is_gone_is_still_listed(tmp_path):
    context = context_of(tmp_path / "flags", "ab")
    (tmp_path / "flags/images/a.png").unlink()
    page = page_of(context, [MIRRORED, None], tmp_path / "review.html")
    assert ("a.png" in page, "<img" in page) == (True, False)


def test_the_page_is_not_written_over_a_file_of_the_dataset(tmp_path):
    context = context_of(tmp_path / "flags", "ab")
    with pytest.raises(inspector.InspectorError):
        page_of(context, [MIRRORED, None], tmp_path / "flags/masks/a.png")


def test_a_region_follows_a_mask_that_is_smaller_than_its_image(tmp_path):
    context = context_of(tmp_path / "flags", "ab", image_size=(120, 240))
    view = view_suspect(context, context.dataset.samples[0], patch())
    expected = np.zeros((120, 240), np.uint8)
    expected[40:80, 20:60] = 1
    assert view.region == (20, 40, 40, 40)
    assert (view.changed == expected).all()
