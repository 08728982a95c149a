import csv
import json
import shutil

import numpy as np
import pytest
from pycocotools.coco import COCO

import inspector
from inspector.correcting.edits import Erase, MoveMask, Paint
from inspector.dataset.masks.moves import Move
from inspector.exporting.refusal import Refusal
from inspector.palette import edits
from inspector.project.file import load_project, save_project
from inspector.work import Work
from tests.correcting.projects import box, edit, edit_palette, inspection_of, labels, pixels, project_for
from tests.files import cli, photo, read, save, snapshot, stripes, write_pairs
from tests.formats import writers
from tests.formats.writers import SIZE, Box

STORED = stripes([0, 1, 2])
WHERE = pixels(box(2, 0, 5, 3), (12, 24))
PAINTED = np.where(WHERE, 2, STORED)


@pytest.fixture
def root(tmp_path):
    return write_pairs(tmp_path / "data", dict.fromkeys("abcd", STORED), {own: photo(seed=ord(own)) for own in "abcd"})


@pytest.fixture
def work(root):
    path = project_for(root)
    inspector.paint(path, "a", WHERE, 2)
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def manifest(out):
    return list(csv.DictReader((out / "manifest.csv").read_text().splitlines()))


@pytest.mark.parametrize("layout", ["folders", "voc", "mmseg", "huggingface", "nnunet", "ultralytics", "npy"])
def test_every_layout_holds_and_lists_the_correction(root, work, out, layout):
    options, corrected = {"layout": layout, "size": (12, 24)}, {str(root / "masks/a.png"): 9}
    assert inspector.export(work, out, dry_run=True, **options).corrected == corrected
    assert inspector.export(work, out, **options).to_json()["corrected"] == corrected
    first, *others = manifest(out)
    assert [row["corrected_pixels"] for row in (first, *others)] == ["9", "0", "0", "0"]
    assert np.array_equal(np.load(out / first["mask"])[0] if layout == "npy" else read(out / first["mask"]), PAINTED)
    assert json.loads((out / "export.json").read_text())["corrected"] == corrected
    assert "to a (9 pixels)" in (out / "README.md").read_text()


def test_tiles_have_the_count_of_their_mask_and_a_subset_without_one_has_no_column(work, out):
    inspector.export(work, out, size=(12, 12), fit="tile")
    rows = manifest(out)[:2]
    assert np.array_equal(np.hstack([read(out / row["mask"]) for row in rows]), PAINTED)
    assert [row["corrected_pixels"] for row in rows] == ["9", "9"]
    inspector.mark(work, work, "a", add_tag="x")
    assert inspector.export(work, out, without_tag="x", overwrite=True).corrected == {}
    assert "corrected_pixels" not in manifest(out)[0]


def test_a_stroke_between_two_runs_rewrites_its_sample_alone(root, out, tmp_path):
    def cancel(task, done, total):
        if task == "Exporting" and done == total:
            raise KeyboardInterrupt

    work = project_for(root)
    edit_palette(work, edits.add_class)
    inspector.paint(work, "c", WHERE, 255)
    with pytest.raises(KeyboardInterrupt):
        inspector.export(work, out, progress=cancel)
    inspector.paint(work, "b", WHERE, 3)
    assert inspector.export(work, out).resumed == 3
    inspector.export(work, tmp_path / "fresh")
    assert snapshot(out) == snapshot(tmp_path / "fresh")
    with pytest.raises(KeyboardInterrupt):
        inspector.export(work, out, progress=cancel, overwrite=True)
    result = inspector.export(work, out, overwrite=True)
    assert (result.resumed, list(result.corrected.values())) == (4, [9, 9])


def test_a_correction_does_not_hide_duplicates_from_the_splits(root, work, out):
    shutil.copy(root / "images/c.png", root / "images/d.png")
    inspector.mark(work, work, "c", move_to="val")
    with_correction = inspector.export(work, out, cache=False, dry_run=True).findings
    inspector.paint(work, "a", WHERE, 0)
    assert with_correction == inspector.export(work, out, cache=False, dry_run=True).findings
    assert any(str(root / "images/d.png") in finding.files for finding in with_correction)


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_stale_correction_refuses_with_its_remedies_or_is_skipped(root, work, out, dry_run):
    save(root / "masks/a.png", STORED[:, ::-1])
    with pytest.raises(Refusal, match=r"a\.png.*changed since.*--skip-broken") as caught:
        inspector.export(work, out, dry_run=dry_run)
    assert [remedy.title.split()[0] for remedy in caught.value.remedies] == ["Drop", "Keep", "Exclude"]
    result = inspector.export(work, out, dry_run=dry_run, skip_broken=True)
    assert result.skipped == {str(root / "masks/a.png"): "it has changed since it was corrected"}


def test_a_correction_whose_sample_is_gone_is_a_warning(root, work, out):
    for folder in ("images", "masks"):
        (root / folder / "a.png").rename(root / folder / "z.png")
    assert [finding.code for finding in inspector.export(work, out).warnings] == ["lost-correction"]


def test_generated_code_neither_drops_corrections_silently_nor_holds_reserved_values(work):
    inspector.paint(work, "b", WHERE, 255)
    with pytest.raises(inspector.InspectorError, match="without your corrections"):
        inspector.simulate(work, "ToTensor()").code()
    assert "corrections of 2 masks are applied" in inspector.simulate(work, "ToTensor()").assumptions
    as_stored = inspector.simulate(work, "ToTensor()", as_stored=True)
    assert "corrections of 2 masks are left out" in as_stored.assumptions
    assert "-1000" not in as_stored.code()


def test_compare_and_scan_take_the_corrected_labels(root, work, out):
    for name in "abcd":
        save(out / f"{name}.png", (PAINTED if name == "a" else STORED).astype(np.uint8))
    assert inspector.compare(work, out).mean_iou == 1 > inspector.compare(root, out).mean_iou
    assert cli("scan", work)[1]["corrected_masks"] == 1


ROAD, CAR, OTHER_CAR = Box("road", 2, 2, 20, 20), Box("car", 10, 10, 16, 26), Box("car", 10, 30, 16, 40)
ROAD_AT, CAR_AT, OTHER_AT = (own.pixels() for own in (ROAD, CAR, OTHER_CAR))


def objects_of(work, out):
    """Reads the first image's objects with pycocotools."""
    inspector.export(work, out, layout="coco")
    coco = COCO(next((out / "annotations").iterdir()))
    image = next(own for own in coco.imgs.values() if own["file_name"].endswith("1.png"))
    found = coco.imgToAnns[image["id"]]
    return as_set((coco.cats[own["category_id"]]["name"], coco.annToMask(own)) for own in found)


def as_set(objects):
    return sorted((name, np.flatnonzero(where).tolist()) for name, where in objects)


def at(*corners):
    return pixels(box(*corners), SIZE)


@pytest.fixture
def annotated(tmp_path):
    writers.coco_compressed(tmp_path / "data", writers.scene() | {"1": [ROAD, CAR, OTHER_CAR]})
    return project_for(tmp_path / "data")


@pytest.mark.parametrize(
    ("where", "name", "expected"),
    [
        (at(24, 0, 28, 4), "car", [("road", ROAD_AT), ("car", CAR_AT), ("car", OTHER_AT), ("car", at(24, 0, 28, 4))]),
        (at(14, 38, 19, 43), "car", [("road", ROAD_AT), ("car", CAR_AT), ("car", OTHER_AT | at(14, 38, 19, 43))]),
        (
            at(11, 24, 13, 32),
            "car",
            [("road", ROAD_AT), ("car", CAR_AT), ("car", OTHER_AT), ("car", at(11, 26, 13, 30))],
        ),
        (CAR_AT, "road", [("road", ROAD_AT), ("road", CAR_AT), ("car", OTHER_AT)]),
        (at(9, 29, 17, 41), "road", [("road", ROAD_AT), ("car", CAR_AT), ("road", at(9, 29, 17, 41))]),
        (CAR_AT, "background", [("road", ROAD_AT & ~CAR_AT), ("car", OTHER_AT)]),
        (at(10, 10, 16, 12), "road", [("road", ROAD_AT), ("car", at(10, 12, 16, 26)), ("car", OTHER_AT)]),
    ],
    ids=["apart", "touching one", "touching two", "whole", "whole and beyond", "wiped", "uncovering"],
)
def test_paint_on_annotated_objects(annotated, out, where, name, expected):
    inspector.paint(annotated, "1", where, ["background", "road", "car"].index(name))
    assert objects_of(annotated, out) == as_set(expected)


CRUMB = at(29, 20, 30, 21)


@pytest.mark.parametrize(
    ("outlines", "cars"),
    [
        (
            [at(22, 0, 28, 8), at(22, 8, 28, 16) | CRUMB],
            [CAR_AT, OTHER_AT, at(22, 0, 28, 8), at(22, 8, 28, 16) | CRUMB],
        ),
        ([at(16, 30, 22, 40)], [CAR_AT, OTHER_AT, at(16, 30, 22, 40)]),
        ([at(9, 31, 20, 42)], [CAR_AT, OTHER_AT | at(9, 31, 20, 42)]),
        ([at(22, 0, 28, 16), at(22, 0, 28, 8)], [CAR_AT, OTHER_AT, at(22, 0, 28, 8), at(22, 8, 28, 16)]),
        ([at(10, 10, 16, 40)], [CAR_AT, OTHER_AT, at(10, 26, 16, 30)]),
    ],
    ids=["touching each other", "touching a stored one", "drawn again", "parted later", "around two"],
)
def test_an_outline_is_one_object(annotated, out, tmp_path, outlines, cars):
    for where in outlines:
        inspector.paint(annotated, "1", where, 2, as_object=True)
    edit(annotated, "1", MoveMask(Move(2)))
    inspector.mark(annotated, copy := tmp_path / "copy" / "copy.inspector", "2", add_tag="good")
    shutil.rmtree(annotated.parent)
    expected = [("road", ROAD_AT), *(("car", where) for where in cars)]
    assert objects_of(copy, out) == as_set((name, where[:, ::-1]) for name, where in expected)
    assert "objects-guessed" in [
        one.code for one in inspector.export(copy, out / "x", layout="coco", dry_run=True).findings
    ]


@pytest.mark.parametrize("as_object", [False, True])
def test_what_later_outlines_leave_of_earlier_paint_is_shared_among_them(annotated, out, as_object):
    inspector.paint(annotated, "1", at(18, 22, 30, 42), 2, as_object=as_object)
    for where in (at(19, 22, 30, 32), at(19, 32, 30, 42)):
        inspector.paint(annotated, "1", where, 2, as_object=True)
    cars = [CAR_AT, OTHER_AT, at(18, 22, 30, 32), at(18, 32, 30, 42)]
    assert objects_of(annotated, out) == as_set([("road", ROAD_AT), *(("car", where) for where in cars)])


def test_an_erased_outline_claims_no_later_paint(annotated, out):
    inspector.paint(annotated, "1", at(26, 0, 28, 4), 2)
    inspector.paint(annotated, "1", at(16, 30, 22, 40), 2, as_object=True)
    edit(annotated, "1", Erase(box(16, 30, 22, 40)))
    inspector.paint(annotated, "1", at(16, 30, 22, 40), 2)
    expected = [("road", ROAD_AT), ("car", CAR_AT), ("car", OTHER_AT | at(16, 30, 22, 40)), ("car", at(26, 0, 28, 4))]
    assert objects_of(annotated, out) == as_set(expected)


@pytest.mark.parametrize("as_object", [False, True])
@pytest.mark.parametrize(
    ("left", "index", "expected"),
    [
        (at(10, 30, 11, 33) | at(15, 38, 16, 40), 1, [("road", OTHER_AT)]),
        (at(10, 30, 11, 33) | at(15, 38, 16, 40), 0, []),
        (at(10, 30, 12, 32), 0, [("car", at(10, 30, 12, 32))]),
    ],
    ids=["relabelled", "painted away", "shrunk"],
)
def test_a_rim_is_no_object(annotated, out, left, index, expected, as_object):
    inspector.paint(annotated, "1", OTHER_AT & ~left, index, as_object=as_object)
    assert objects_of(annotated, out) == as_set([("road", ROAD_AT), ("car", CAR_AT), *expected])


@pytest.mark.parametrize(
    ("move", "size", "moved"),
    [
        (Move(2), SIZE, lambda where: where[:, ::-1]),
        (Move(4, 0, 3), SIZE, lambda where: np.roll(where[::-1], 3, axis=1)),
        (Move(6), SIZE[::-1], lambda where: where),
    ],
)
def test_objects_move_with_their_mask(annotated, out, move, size, moved):
    edit(annotated, "1", Paint(box(14, 38, 19, 41), 2))
    edit(annotated, "1", MoveMask(move, size))
    if size != SIZE:
        edit(annotated, "1", MoveMask(Move(8), SIZE))
    expected = [("road", ROAD_AT), ("car", CAR_AT), ("car", OTHER_AT | at(14, 38, 19, 41))]
    assert objects_of(annotated, out) == as_set((name, moved(where)) for name, where in expected)


@pytest.fixture
def numbered(tmp_path):
    ids = (at(0, 0, 5, 5) * 1 + at(0, 5, 5, 10) * 2 + at(20, 20, 25, 25) * 3).astype(np.uint8)
    work = project_for(write_pairs(tmp_path / "data", dict.fromkeys("1234", ids)))
    save_project(load_project(work).changed({"export.objects": "ids"}), work)
    return work


def test_paint_with_an_id_is_that_object_and_ignoring_keeps_the_ids_one_class(numbered, out):
    inspector.paint(numbered, "1", at(10, 0, 12, 2), 3)
    inspector.paint(numbered, "1", at(0, 0, 1, 5), 255)
    expected = [at(1, 0, 5, 5), at(0, 5, 5, 10), at(20, 20, 25, 25) | at(10, 0, 12, 2)]
    assert objects_of(numbered, out) == as_set(("object", where) for where in expected)


def test_paint_with_a_class_of_ids_joins_the_one_that_it_touches(numbered, out):
    edit_palette(numbered, lambda palette: edits.renumber(edits.group(palette, "cell", [1, 2, 3])))
    strokes = [at(5, 0, 7, 2), at(10, 10, 12, 12), at(15, 30, 17, 32)]
    inspector.paint(numbered, "1", np.any(strokes, axis=0) | at(20, 20, 22, 22), 1)
    expected = [at(0, 0, 5, 5) | strokes[0], at(0, 5, 5, 10), at(20, 20, 25, 25), *strokes[1:]]
    assert objects_of(numbered, out) == as_set(("cell", where) for where in expected)


@pytest.mark.parametrize("corrected_only", [False, True])
def test_worker_processes_write_the_same_files(annotated, out, tmp_path, corrected_only):
    for name in "1234":
        inspector.paint(annotated, name, at(24, 0, 28, 4), 255 if name == "1" else 2)
    inspection = inspection_of(annotated).changed({"export.layout": "coco", "export.corrected_only": corrected_only})
    inspection.export(out, False, Work(1))
    assert len(inspection.export(tmp_path / "apart", False, Work(2, least_for_processes=1)).corrected) == 4
    assert snapshot(out) == snapshot(tmp_path / "apart")


@pytest.mark.parametrize("seed", range(4))
def test_after_random_work_the_objects_cover_exactly_what_is_labelled(annotated, out, seed):
    random = np.random.default_rng(seed)
    for step in range(6):
        top, left, height, width = random.integers((0, 0, 2, 2), (22, 34, 14, 20)).tolist()
        move = MoveMask(Move(*random.integers((1, -3, -3), (9, 4, 4)).tolist()))
        paint = Paint(box(top, left, top + height, left + width), step % 3, as_object=bool(random.integers(2)))
        edit(annotated, "1", move if step == 3 else paint)
    expected, objects = labels(annotated, "1").ravel(), objects_of(annotated, out)
    for index, name in ((1, "road"), (2, "car")):
        assert set(np.flatnonzero(expected == index)) <= {at for own, where in objects if own == name for at in where}
    assert all(expected[where].all() for _, where in objects)


def test_a_real_run_gets_the_corrections(root):
    pytest.importorskip("torch")
    work = project_for(root)
    for name in "abcd":
        assert not inspector.simulate(work, "ToTensor()", classes=2).ok
        inspector.paint(work, name, STORED == 2, 255)
    assert inspector.simulate(work, "ToTensor()", classes=2, run=True).ok


def test_giving_pixels_another_id_of_the_same_class_is_listed(numbered, out):
    inspector.paint(numbered, "1", at(0, 0, 5, 2), 2)
    assert list(inspector.export(numbered, out, layout="coco").corrected.values()) == [10]
