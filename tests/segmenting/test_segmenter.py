"""The segmenter with its real process, on an untrained model."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from inspector import InspectorError
from inspector.basics.errors import Cancelled
from inspector.segmenting import Prompt, Segmenter
from inspector.segmenting.run.serving import KEPT_EMBEDDINGS
from inspector.work import Work
from tests.reviewing.scenes import scene
from tests.segmenting.clicking import pixels_of
from tests.segmenting.reference import Reference

PICTURE, SIZE = scene(0)[0], (200, 310)
CLICK = Prompt().clicked((30, 170))


def logits_of(segmenter, key, prompt=CLICK):
    return np.array([candidate.logits for candidate in segmenter.segment(key, prompt, SIZE, Work())])


def test_answers_are_those_of_transformers(segmenter, tiny_sam):
    segmenter.encode("a", PICTURE, Work())
    reference, first = Reference(tiny_sam, PICTURE), segmenter.segment("a", CLICK, SIZE, Work())
    second, box = CLICK.clicked((100, 20), False, first[2]), (10, 40, 90, 200)
    for prompt in (CLICK, second, Prompt(box=box), second.boxed(box)):
        ours = segmenter.segment("a", prompt, SIZE, Work())
        masks, scores = reference.masks(prompt, SIZE, several=prompt is CLICK)
        assert [own.score for own in ours] == pytest.approx(scores, abs=0.02)
        for candidate, mask in zip(ours, masks, strict=True):
            assert 0.03 < mask.mean() < 0.97
            assert np.mean(pixels_of(candidate.region, SIZE) != mask) < 0.03  # Ours may encode in bfloat16.


def test_a_later_click_refines_the_chosen_candidate_and_can_be_taken_back(segmenter):
    segmenter.encode("a", PICTURE, Work())
    first = segmenter.segment("a", CLICK, SIZE, Work())
    one, other = (CLICK.clicked((90, 20), chosen=candidate) for candidate in first[:2])
    before = logits_of(segmenter, "a", one)
    assert not np.array_equal(before, logits_of(segmenter, "a", other))
    third = one.clicked((5, 5), False, segmenter.segment("a", one, SIZE, Work())[0])
    assert not np.array_equal(before, logits_of(segmenter, "a", third))
    assert np.array_equal(before, logits_of(segmenter, "a", third.earlier))
    assert segmenter.segment("a", third.earlier.earlier.earlier, SIZE, Work()) == []


def test_a_part_is_seen_as_a_picture_of_its_own(segmenter):
    segmenter.encode("part", PICTURE, Work(), part=(20, 100, 120, 200))
    segmenter.encode("cut", PICTURE[20:120, 100:200], Work())
    ours = segmenter.segment("part", CLICK, PICTURE.shape[:2], Work())[0].region
    theirs = segmenter.segment("cut", Prompt(((10, 70),)), (100, 100), Work())[0].region
    assert (ours.top, ours.left) == (theirs.top + 20, theirs.left + 100)
    assert np.array_equal(ours.bitmap, theirs.bitmap)


def test_a_key_follows_its_latest_picture(segmenter):
    for key, picture in (("a", PICTURE), ("b", PICTURE), ("b", 255 - PICTURE)):
        segmenter.encode(key, picture, Work())
    assert not np.array_equal(logits_of(segmenter, "a"), logits_of(segmenter, "b"))


def test_many_threads_get_their_own_answers_though_pictures_are_dropped(segmenter):
    def encoded_and_asked(seed):
        segmenter.encode(seed, scene(seed)[0], Work(), ahead=seed % 2)
        return logits_of(segmenter, seed)

    seeds = range(KEPT_EMBEDDINGS + 3)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(encoded_and_asked, seeds))
    assert len({answer.tobytes() for answer in answers}) == len(seeds)
    assert all(np.array_equal(logits_of(segmenter, seed), answers[seed]) for seed in seeds)


def test_a_click_is_answered_after_the_process_was_killed(segmenter):
    segmenter.encode("a", PICTURE, Work())
    before = logits_of(segmenter, "a")
    segmenter._torch._child._process.kill()
    assert np.array_equal(logits_of(segmenter, "a"), before)


def test_closing_cancels_a_call_and_starts_no_other_process(tiny_sam):
    segmenter = Segmenter(str(tiny_sam))
    with pytest.raises(Cancelled):
        segmenter.encode("a", PICTURE, Work(progress=lambda *_: segmenter._torch._child and segmenter.close()))
    assert segmenter._torch._child is None


def test_a_picture_that_was_never_given(segmenter):
    with pytest.raises(InspectorError, match="has not been given this image"):
        logits_of(segmenter, "never")


def test_nothing_is_downloaded_unasked_and_offline_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    with closing(Segmenter()) as segmenter:
        assert round(segmenter.pending_download().bytes / 1e6) == 156
        with pytest.raises(InspectorError, match="has not been downloaded"):
            segmenter.encode("a", PICTURE, Work())
        with pytest.raises(InspectorError, match=r"Cannot download facebook/sam2.*Check the network.*other tools work"):
            segmenter.download(Work())


def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(InspectorError, match=r"holds no model.*The other tools work") as raised:
        Segmenter(str(tmp_path)).pending_download()
    assert "--model" not in str(raised.value)


def test_unusable_models(tiny_sam, tiny_model, tmp_path):
    from inspector.segmenting.run.model import Model

    cut, foreign = (shutil.copytree(tiny_sam, tmp_path / name) for name in ("cut", "foreign"))
    (cut / "model.safetensors").write_bytes(b"cut short")
    shutil.copy(tiny_model / "model.safetensors", foreign)
    for folder, message in ((tiny_model, "is no SAM 2"), (cut, "Download it again"), (foreign, "it lacks")):
        with pytest.raises(InspectorError, match=message) as raised:
            Model(str(folder), lambda: None)
        assert str(folder) in str(raised.value)
