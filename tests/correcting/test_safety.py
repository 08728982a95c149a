import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest

import inspector
from inspector.correcting.edits import AcceptChanges, MoveMask, Paint
from inspector.dataset.masks.moves import Move
from inspector.inspection.fixing import with_remedy
from inspector.palette import edits
from inspector.project.file import load_project, save_project
from tests.correcting.projects import box, edit, edit_palette, inspection_of, labels, pixels, project_for
from tests.files import indexed, photo, read, save, snapshot, stripes, write_pairs

ROAD, SIDEWALK, CAR, TRUCK = (128, 64, 128), (244, 35, 232), (0, 0, 142), (0, 0, 70)
VOID, STATIC = (0, 0, 0), (81, 0, 81)
STORED = stripes([ROAD, SIDEWALK, CAR, TRUCK, VOID, STATIC], (12, 24))
SPOT = box(2, 0, 5, 3)
WHERE = pixels(SPOT, (12, 24))


@pytest.fixture
def root(tmp_path):
    return write_pairs(tmp_path / "data", {"a": STORED, "b": STORED[:, ::-1]})


@pytest.fixture
def work(root):
    path = root.parent / "work" / "work.inspector"
    inspector.fix(root, path, palette="cityscapes")
    return path


def index_of(work, name):
    return edits.class_named(inspection_of(work).context.choice.palette, name).index


def exported(work, tmp_path, **options):
    inspector.export(work, tmp_path / "out", overwrite=True, **options)
    return read(next((tmp_path / "out").rglob("masks/**/a.png")))


def codes(work):
    return [finding.code for finding in inspector.check(work)]


def test_paint_reaches_the_export_and_the_counts_and_not_the_dataset(root, work, tmp_path):
    before, expected = snapshot(root), labels(work, "a")
    expected[WHERE] = 13
    assert inspector.paint(work, root / "images" / "a.png", WHERE, np.uint8(13)) == 9
    assert np.array_equal(exported(work, tmp_path), expected)
    assert {count.value: count.pixels for count in inspector.scan(work).values}[CAR] == 2 * 48 + 9
    assert [sample.name for sample in inspector.find(work, corrected=True)] == ["a"]
    assert [sample.name for sample in inspector.find(work, corrected=False)] == ["b"]
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("where", "index", "message"),
    [
        (WHERE.astype(np.uint8), 1, "boolean"),
        (WHERE.T, 1, r"\(24, 12\).*a\.png"),
        (WHERE, 40, "no class 40"),
        (WHERE, -1, "no class -1"),
        (WHERE, 1.5, "no class index"),
    ],
)
def test_bad_arguments_change_nothing(work, where, index, message):
    before = snapshot(work.parent)
    with pytest.raises(inspector.InspectorError, match=message):
        inspector.paint(work, "a", where, index)
    assert snapshot(work.parent) == before


def test_only_a_project_outside_the_dataset_can_be_painted(root, work):
    with pytest.raises(inspector.InspectorError, match="no project file"):
        inspector.paint(root, "a", WHERE, 1)
    save_project(load_project(work), root / "inside.inspector")
    before = snapshot(root)
    with pytest.raises(inspector.InspectorError, match="read-only"):
        inspector.paint(root / "inside.inspector", "a", WHERE, 1)
    assert snapshot(root) == before


@pytest.mark.parametrize("name", ["car", "bus", "ignored", "vehicle", "puddle"])
def test_painting_any_kind_of_class_raises_no_new_finding_and_leaks_into_no_label_map(work, tmp_path, name):
    edit_palette(work, lambda palette: edits.renumber(edits.group(palette, "vehicle", [14, 16])))
    edit_palette(work, lambda palette: edits.rename(edits.add_class(palette), palette.class_count, "puddle"))
    before, index = set(codes(work)), 255 if name == "ignored" else index_of(work, name)
    inspector.paint(work, "a", WHERE, index)
    assert (exported(work, tmp_path)[WHERE] == index).all()
    assert set(codes(work)) <= before | {"rare-class"}
    inspector.Palette.save(inspection_of(work).context.choice.palette, tmp_path / "out" / "palette.csv")
    for file in (tmp_path / "out").glob("*.*"):
        assert "-1000" not in file.read_text(), file


def test_paint_follows_renumbering_merging_and_ignoring(work):
    inspector.paint(work, "a", WHERE, index_of(work, "bus"))
    edit_palette(work, lambda palette: edits.swap(palette, 15, 3))
    assert (labels(work, "a")[WHERE] == 3).all()
    edit_palette(work, lambda palette: edits.merge(palette, [3, 13], 13))
    assert (labels(work, "a")[WHERE] == 13).all()
    edit_palette(work, lambda palette: edits.ignore(palette, [13]))
    assert (labels(work, "a")[WHERE] == 255).all()


def test_paint_of_a_group_is_not_handed_to_one_member_by_a_split(work):
    edit_palette(work, lambda palette: edits.group(palette, "vehicle", [13, 14]))
    inspector.paint(work, "a", WHERE, 13)
    edit_palette(work, lambda palette: edits.split(palette, palette.by_index[13].values))
    assert labels(work, "a")[2, 0] not in (index_of(work, "car"), index_of(work, "truck"), 255)


def test_paint_as_ignored_is_not_handed_to_a_class_that_was_ignored_for_a_while(tmp_path):
    work = project_for(write_pairs(tmp_path / "data", {"a": stripes([0, 1, 2])}))
    edit_palette(work, lambda palette: edits.ignore(palette, [2]))
    inspector.paint(work, "a", WHERE, 255)
    edit_palette(work, lambda palette: edits.add_class(palette, [2]))
    assert np.array_equal(labels(work, "a"), np.where(WHERE, 255, stripes([0, 1, 2])))


def test_paint_of_a_removed_class_is_an_error_and_its_value_is_not_given_again(work):
    inspector.paint(work, "a", WHERE, 15)
    edit_palette(work, lambda palette: edits.remove(palette, [15]))
    inspector.paint(work, "b", WHERE, 16)
    assert "unmapped-value" in codes(work)


@pytest.mark.parametrize(
    ("name", "heir"), [("car", "vehicle"), ("bus", "bus"), ("ground", "flat"), ("puddle", "puddle")]
)
def test_paint_finds_its_class_in_another_palette(work, tmp_path, name, heir):
    edit_palette(work, lambda palette: edits.group(palette, "ground", [0, 1]))
    edit_palette(work, lambda palette: edits.rename(edits.add_class(palette), palette.class_count, "puddle"))
    inspector.paint(work, "a", pixels(box(0, 0, 12, 24), (12, 24)), index_of(work, name))
    classes = [("flat", [ROAD, SIDEWALK]), ("vehicle", [CAR, TRUCK]), ("bus", [])]
    other = inspector.Palette(
        tuple(inspector.LabelClass(at, own, (9, 9, 9), held) for at, (own, held) in enumerate(classes)), (VOID, STATIC)
    )
    assert (exported(work, tmp_path, palette=other) == ["flat", "vehicle", "bus", "puddle"].index(heir)).all()
    assert bool(inspector.check(work, other).to_json()["palette_warnings"]) == (name == "puddle")


def test_painting_a_class_away_renumbers_nothing(root):
    work = project_for(root)
    before = labels(work, "b")
    for name in "ab":
        edit(work, name, Paint(box(0, 0, 12, 24), 3, over=1))
    assert np.array_equal(labels(work, "b"), np.where(before == 1, 3, before))


def test_a_changed_mask_is_an_error_until_the_user_chooses(root, work, tmp_path):
    inspector.paint(work, "a", WHERE, 13)
    save(root / "masks" / "a.png", STORED, compress_level=0)
    assert "stale-correction" not in codes(work)
    save(root / "masks" / "a.png", STORED[:, ::-1])
    finding = next(one for one in inspector.check(work) if one.code == "stale-correction")
    assert (finding.severity, finding.files) == ("error", (str(root / "masks" / "a.png"),))
    for call in (lambda: exported(work, tmp_path), lambda: inspector.paint(work, "a", WHERE, 1)):
        with pytest.raises(inspector.DataError, match=r"a\.png.*changed since it was corrected"):
            call()
    assert not inspector.simulate(work, "ToTensor()").ok
    inspector.fix(work, work)
    assert "stale-correction" in codes(work)
    inspector.fix(work, dropped := tmp_path / "dropped.inspector", codes=["stale-correction"])
    assert np.array_equal(labels(dropped, "a"), labels(dropped, "b"))
    edit(work, "a", AcceptChanges())
    assert np.array_equal(labels(work, "a"), np.where(WHERE, 13, labels(work, "b")))


def test_a_corrected_mask_that_was_copied_back_is_not_corrected_twice(root, work):
    edit(work, "a", MoveMask(Move(2)))
    save(root / "masks" / "a.png", STORED[:, ::-1])
    assert np.array_equal(labels(work, "a"), labels(work, "b"))


@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_bytes(file.read_bytes()[:99])])
def test_a_lost_patch_is_an_error(work, tmp_path, damage):
    inspector.paint(work, "a", WHERE, 13)
    assert "lost-correction" not in codes(work)
    damage(patch := next(work.with_suffix(".corrections").iterdir()))
    assert patch.name in next(one for one in inspector.check(work) if one.code == "lost-correction").message
    with pytest.raises(inspector.DataError, match="correction"):
        exported(work, tmp_path)


def test_a_correction_whose_sample_is_gone_is_reported(root, work):
    inspector.paint(work, "a", WHERE, 13)
    for folder in ("images", "masks"):
        (root / folder / "a.png").rename(root / folder / "c.png")
    assert "images/a.png" in next(one for one in inspector.check(work) if one.code == "lost-correction").message


def test_corrections_are_saved_renamed_and_moved_with_the_project(work, tmp_path, tmp_path_factory):
    inspector.paint(work, "a", WHERE, 13)
    assert json.loads(work.read_text())["version"] == 2
    expected, renamed = labels(work, "a"), work.rename(work.with_name("renamed.inspector"))
    assert np.array_equal(labels(renamed, "a"), expected)
    work.with_suffix(".corrections").rename(renamed.with_suffix(".corrections"))
    inspector.mark(renamed, tmp_path / "copy" / "copy.inspector", "b", add_tag="good")
    shutil.rmtree(work.parent)
    moved = shutil.move(tmp_path, tmp_path_factory.mktemp("elsewhere") / "all")
    assert np.array_equal(labels(moved / "copy" / "copy.inspector", "a"), expected)


def test_batches_get_corrections_unless_the_masks_are_taken_as_stored(tmp_path):
    work = project_for(write_pairs(tmp_path / "data", {"a": stripes([0, 1, 2]), "b": stripes([0, 1])}))
    assert not inspector.simulate(work, "ToTensor()", classes=2).ok
    edit(work, "a", Paint(box(0, 0, 12, 24), 1, over=2))
    assert inspector.simulate(work, "ToTensor()", classes=2).ok
    assert "holds for an export" in str(inspector.simulate(work, "ToTensor()", classes=2).to_json())
    assert not inspector.simulate(work, "ToTensor()", classes=2, as_stored=True).ok


def test_painting_settles_no_question_about_the_stored_masks(tmp_path):
    masks = {"a": indexed(stripes([0, 1]), [VOID, ROAD]), "b": indexed(stripes([0, 1]), [VOID, CAR])}
    work = project_for(write_pairs(tmp_path / "data", masks, {name: photo() for name in masks}))
    before = inspector.check(work).decisions
    inspector.paint(work, "a", WHERE, 1)
    assert inspector.check(work).decisions == before
    assert any(one.code == "index-or-color" and not one.sure for one in before)


@pytest.mark.parametrize(("index", "from_1"), [(255, 255), (4, 5)])
def test_reserved_paint_accepts_no_default_palette_and_follows_later_answers(tmp_path, index, from_1):
    stored = stripes([0, 1, 2], (12, 24))
    root = write_pairs(tmp_path / "data", {"a": stored})
    (root / "classes.txt").write_text("road\ncar\ntree\nbus\nsky\n")
    work = project_for(root)
    before = inspector.check(work).decisions
    assert [one.chosen for one in before if not one.sure] == ["from-0"]
    inspector.paint(work, "a", WHERE, index)
    assert inspector.check(work).decisions == before
    assert np.array_equal(exported(work, tmp_path), np.where(WHERE, index, stored))
    answered = inspector.open(work, numbering="from-1")
    assert np.array_equal(exported(answered, tmp_path), np.where(WHERE, from_1, stored))
    assert "background" in (tmp_path / "out" / "palette.json").read_text()


def test_reserved_paint_on_the_default_palette_survives_each_way_to_a_preset(root, tmp_path):
    inspector.paint(work := project_for(root), "a", WHERE, 255)
    remedy = next(one for finding in inspector.check(work) for one in finding.remedies if "preset" in one.title)
    save_project(load_project(work).changed(remedy.change), tmp_path / "clicked.inspector")
    inspector.fix(work, tmp_path / "fixed.inspector", palette="cityscapes")
    inspector.mark(work, tmp_path / "marked.inspector", "b", add_tag="good", palette="cityscapes")
    expected = np.where(WHERE, 255, stripes([0, 1, 13, 14, 255, 255], (12, 24)))
    for name in ("clicked", "fixed", "marked"):
        assert np.array_equal(exported(tmp_path / f"{name}.inspector", tmp_path), expected), name


def test_paint_as_ignored_stays_so_when_255_turns_out_to_be_a_class(tmp_path):
    stored = stripes([0, 1, 2], (12, 24))
    stored[:, 8] = 255
    work = project_for(write_pairs(tmp_path / "data", {"a": stored}))
    inspector.paint(work, "a", WHERE, 255)
    save_project(load_project(work).changed({"source.value_255": "class"}), work)
    assert np.array_equal(labels(work, "a"), np.where(WHERE, 255, stored.clip(max=3)))


def test_paint_as_ignored_is_not_handed_to_a_painted_class_that_comes_back(tmp_path):
    work = project_for(write_pairs(tmp_path / "data", {"a": stripes([0, 1], (12, 24)), "b": stripes([0, 1], (12, 24))}))
    edit_palette(work, edits.add_class)
    inspector.paint(work, "a", WHERE, 2)
    held = load_project(work).palette.by_index[2].values
    edit_palette(work, lambda palette: edits.ignore(palette, [2]))
    inspector.paint(work, "b", WHERE, 255)
    edit_palette(work, lambda palette: edits.add_class(palette, held))
    assert (labels(work, "a")[2, 0], labels(work, "b")[2, 0]) == (2, 255)


@pytest.mark.parametrize(("held", "is_copy"), [(VOID, True), (STATIC, True), (TRUCK, False)])
def test_another_class_under_reserved_paint_is_a_changed_mask(root, work, tmp_path, held, is_copy):
    inspector.paint(work, "a", WHERE, 255)
    save(root / "masks" / "a.png", np.where(WHERE[..., None], np.uint8(held), STORED))
    for _ in ("read", "cached"):
        assert ("stale-correction" not in codes(work)) == is_copy
    if not is_copy:
        for call in (lambda: exported(work, tmp_path), lambda: inspector.paint(work, "a", ~WHERE, 1)):
            with pytest.raises(inspector.DataError, match="another class where it was painted"):
                call()
        edit(work, "a", AcceptChanges())
    assert (exported(work, tmp_path)[WHERE] == 255).all()


def remedies_of(work, code):
    return {one.title: one for own in inspector.check(work) if own.code == code for one in own.remedies}


@pytest.mark.parametrize(
    ("title", "step"), [("Keep only the paint", -1), ("Keep the paint, and move the new masks too", 1)]
)
def test_the_user_says_whether_a_changed_mask_has_been_moved_already(root, work, title, step):
    before = labels(work, "a")
    edit(work, "a", MoveMask(Move(2)))
    inspector.paint(work, "a", WHERE, 13)
    save(root / "masks" / "a.png", STORED[:, ::-1])
    (keeping,) = remedies_of(work, "stale-correction")[title].edits.values()
    edit(work, "a", keeping)
    assert np.array_equal(labels(work, "a"), np.where(WHERE, 13, before[:, ::step]))


def test_paint_cannot_be_kept_on_a_mask_of_another_size(root, work, tmp_path):
    inspector.paint(work, "a", WHERE, 13)
    write_pairs(root, {"a": STORED[:8]})
    assert list(remedies_of(work, "resized-correction")) == ["Drop the corrections", "Exclude these samples"]
    with pytest.raises(inspector.DataError, match=r"another size.*put the earlier mask back"):
        inspector.paint(work, "a", WHERE, 1)


def test_dropping_a_stale_correction_keeps_those_made_since_it_was_offered(root, work):
    inspector.paint(work, "a", WHERE, 13)
    save(root / "masks" / "a.png", STORED[:, ::-1])
    remedy = remedies_of(work, "stale-correction")["Drop the corrections"]
    inspector.paint(work, "b", WHERE, 13)
    assert list(with_remedy(load_project(work), inspector.open(work), remedy).corrections.masks) == ["images/b.png"]


def test_programs_that_paint_at_once_lose_nothing(tmp_path):
    names = [f"{number}" for number in range(12)]
    work = project_for(write_pairs(tmp_path / "data", dict.fromkeys(names, stripes([0, 1, 2], (12, 24)))))
    wanted = dict(zip(names, [1, 2, 255] * 4, strict=True))
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda name: inspector.paint(work, name, WHERE, wanted[name]), names)) == {9}
    assert {name: labels(work, name)[2, 0] for name in names} == wanted


@pytest.mark.parametrize(("name", "index", "clashes"), [("b", 13, False), ("a", 13, True), ("b", 15, True)])
def test_fix_keeps_what_was_painted_while_it_ran(work, tmp_path, name, index, clashes):
    save(tmp_path / "edited" / "a.png", np.where(WHERE, 255, labels(work, "a")).astype(np.uint8))
    waiting = [lambda: inspector.paint(work, name, WHERE, index)]

    def paint_once(*progress):
        while waiting:
            waiting.pop()()

    with pytest.raises(inspector.InspectorError, match="meanwhile") if clashes else nullcontext():
        inspector.fix(work, work, corrected=tmp_path / "edited", progress=paint_once)
    assert labels(work, name)[2, 0] == index
    assert (labels(work, "a")[2, 0] == 255) != clashes


def test_paint_keeps_its_class_among_namesakes(tmp_path):
    root = write_pairs(tmp_path / "data", {"a": stripes([0, 1, 2], (12, 24))})
    (root / "classes.txt").write_text("road\nscreen\ntree\nbus\nscreen\n")
    inspector.paint(work := project_for(root), "a", WHERE, 4)
    assert (labels(work, "a")[2, 0], inspection_of(work).context.choice.warnings) == (4, ())
    save_project(load_project(work).changed({"source.numbering": "from-1"}), work)
    assert labels(work, "a")[2, 0] == 5
    assert "Several classes are named 'screen'" in inspection_of(work).context.choice.warnings[0]


def test_two_classes_as_0_and_255_are_fixed_with_their_ignored_paint(tmp_path):
    work = project_for(write_pairs(tmp_path / "data", {"a": (stored := stripes([0, 255], (12, 24)))}))
    inspector.paint(work, "a", WHERE, 255)
    assert "binary-255" in " ".join(inspector.fix(work, work))
    assert np.array_equal(labels(work, "a"), np.where(WHERE, 255, stored // 255))
