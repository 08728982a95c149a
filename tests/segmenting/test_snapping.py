import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from inspector import InspectorError
from inspector.dataset.masks.mask import resized
from inspector.dataset.objects.region import Region
from inspector.reviewing.suspects import Area, Suspect
from inspector.segmenting import Candidate, Segmenter, snapped
from tests.reviewing.scenes import box_of, scene
from tests.segmenting.clicking import iou

SIZE, SMALL = (300, 450), (30, 45)


def suspect_of(kind, area, given, proposed):
    return Suspect(kind, 2.0, (0, 0, 1, 1), given, proposed, area=Area.of(area))


def dropped(seed=0, size=SIZE):
    """Returns a suspect that is blocky and one cell off, labels that lack class 2, the picture and the truth."""
    picture, truth = scene(seed, size)
    area = np.roll(resized(truth == 2, SMALL), 1, axis=0)
    return suspect_of("missing-object", area, 0, 2), np.where(truth == 2, 0, truth), picture, truth


class Scripted:
    """A segmenter that answers with these pixels, or raises this error."""

    def __init__(self, answer):
        self.answer = answer

    def pending_download(self):
        return None

    def encode(self, key, picture, work, part, ahead):
        self.part = part

    def segment(self, key, prompt, size, work):
        if isinstance(self.answer, Exception):
            raise self.answer
        self.prompt = prompt
        return [Candidate(lambda: Region.of(self.answer), 0.9, np.zeros((1, 1)))] if self.answer.any() else []


@pytest.mark.parametrize(
    ("seed", "size", "picture_size"), [(0, SIZE, SIZE), (1, SIZE, (600, 700)), (2, (1400, 2100), SIZE)]
)
def test_edges_find_a_missing_object(seed, size, picture_size):
    suspect, labels, picture, truth = dropped(seed, size)
    result = snapped(suspect, labels, resized(picture, picture_size))
    assert result.way == "edges"
    assert iou(suspect.proposal(labels) == 2, truth == 2) < 0.85
    assert iou(result.labels == 2, truth == 2) > 0.94


def test_a_wrong_class_leaves_no_rim_and_spares_its_neighbor():
    truth = np.zeros(SIZE, np.uint8)
    truth[103:197, 103:197] = truth[151, 20:103] = 2  # The tail is too thin for the review to see.
    truth[103:197, 198:300] = 1
    labels = np.minimum(truth, 1)
    suspect = suspect_of("wrong-class", ndimage.maximum_filter(resized(truth == 2, SMALL), 2), 1, 2)
    assert set(truth[suspect.proposal(labels) != truth]) == {1, 2}
    result = snapped(suspect, labels, scene(0, SIZE)[0])
    assert result.way == "region"
    assert np.array_equal(result.labels, truth)


def test_a_thread_to_a_larger_region_does_not_take_that_along():
    truth = np.zeros(SIZE, np.uint8)
    truth[50:250, 250:] = truth[151, 150:250] = 1
    truth[103:197, 53:150] = 2
    suspect = suspect_of("wrong-class", ndimage.maximum_filter(resized(truth == 2, SMALL), 3), 1, 2)
    result = snapped(suspect, np.minimum(truth, 1), np.dstack([truth * 100] * 3))
    assert iou(result.labels == 2, truth == 2) > 0.99


def test_swaps_and_suspects_without_a_mask():
    _, _, picture, truth = dropped()
    result = snapped(suspect_of("swapped", np.ones(SMALL, bool), 1, 3), truth, picture)
    assert (result.way, result.sentence) == ("exact", "")
    assert np.array_equal(result.labels, np.array([0, 3, 2, 1])[truth])
    assert snapped(Suspect("foreign", 2.0, (0, 0, *SIZE)), truth, picture) is None


def test_the_model_is_prompted_in_the_pictures_pixels_and_changes_only_the_given_class():
    suspect, labels, picture, truth = dropped()
    model = Scripted(truth >= 2)
    result = snapped(suspect, labels, resized(picture, (600, 1350)), model)
    assert result.way == "model"
    assert np.array_equal(result.labels, truth)
    assert model.part == (0, 0, 600, 1350)
    assert model.prompt.box == pytest.approx(np.multiply(box_of(truth == 2), (2, 3, 2, 3)), abs=12)
    assert [truth[int(row / 2), int(column / 3)] for row, column in model.prompt.positive] == [2, 2, 2]


def test_the_model_sees_only_the_surroundings_in_a_huge_picture():
    suspect, labels, picture, truth = dropped()
    snapped(suspect, labels, resized(picture, (2100, 3150)), model := Scripted(truth == 2))
    (top, left, bottom, right), box = model.part, model.prompt.box
    assert top <= box[0] < box[2] <= bottom
    assert left <= box[1] < box[3] <= right < left + 2000
    hinted = np.add(
        np.multiply(box_of(model.prompt.logits > 0), (bottom - top, right - left) * 2) / 256, (top, left) * 2
    )
    assert hinted == pytest.approx(box, abs=8)


@pytest.mark.parametrize("answer", [np.ones(SIZE, bool), np.zeros(SIZE, bool), InspectorError("It broke.")])
def test_a_model_that_disagrees_or_fails_is_not_followed(answer):
    suspect, labels, picture, _ = dropped()
    result = snapped(suspect, labels, picture, Scripted(answer))
    assert np.array_equal(result.labels, snapped(suspect, labels, picture).labels)
    assert result.way == "edges"
    assert result.sentence.endswith("It broke.") == isinstance(answer, Exception)


def test_snapping_downloads_nothing():
    result = snapped(*dropped()[:3], Segmenter("nobody/absent"))
    assert (result.way, result.failure) == ("edges", "")


sizes = st.tuples(st.integers(1, 40), st.integers(1, 40))


@settings(max_examples=80)
@given(sizes, sizes, sizes, st.integers(0, 999), st.sampled_from(["missing-object", "wrong-class"]), st.booleans())
def test_only_the_given_class_changes_and_mostly_where_proposed(segmenter, size, picture_size, small, seed, kind, uses):
    random = np.random.default_rng(seed)
    labels = resized(random.integers(0, 3, (5, 5), np.int16), size)
    picture = random.integers(0, 1 + seed % 2 * 255, (*picture_size, 3), np.uint8)
    suspect, before = suspect_of(kind, resized(random.random((4, 4)) < 0.5, small), 1, 7), labels.copy()
    result = snapped(suspect, labels, picture, segmenter if uses else None)
    changed, rough = result.labels != labels, suspect.proposal(labels) != labels
    assert np.array_equal(labels, before)
    assert (result.labels.dtype, result.failure) == (labels.dtype, "")
    assert set(zip(labels[changed], result.labels[changed], strict=True)) <= {(1, 7)}
    assert iou(changed, rough) >= 0.5 if rough.any() else not changed.any()
