import json
import shutil

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image

import inspector
from inspector.correcting.edits import MoveMask
from inspector.dataset.masks.moves import Move
from inspector.palette import edits
from tests.correcting.projects import box, edit, edit_palette, inspection_of, labels, pixels, project_for
from tests.files import BLACK, BLUE, GREEN, RED, cli, indexed, photo, read, save, snapshot, stripes, write_pairs
from tests.formats import writers

SIZE = (12, 24)
WHERE = pixels(box(2, 0, 5, 3), SIZE)
COLORS = np.array([BLACK, RED, GREEN, BLUE], np.uint8)
GEO = (33550, "d", 3, (0.5, 0.5, 0.0), True)


def picture(convert, **options):
    return lambda path, numbers: convert(numbers).save(path, **options)


def own_palette(numbers):
    """Numbers the colors anew in each file, as GIMP does."""
    held, slots = np.unique(numbers, return_inverse=True)
    return indexed(len(held) - 1 - slots.reshape(numbers.shape), COLORS[held][::-1].tolist())


def shown(path):
    return np.asarray(Image.open(path).convert("RGB"))


def in_colors(numbers):
    return Image.fromarray(COLORS[numbers])


FORMS = {
    "gray.png": (picture(Image.fromarray), read),
    "deep.png": (picture(lambda own: Image.fromarray(own.astype(np.uint16) * 1000)), read),
    "rgb.png": (picture(in_colors), read),
    "rgba.png": (picture(lambda own: in_colors(own).convert("RGBA")), read),
    "gray as rgb.png": (picture(lambda own: Image.fromarray(own).convert("RGB")), read),
    "indexed.png": (picture(lambda own: indexed(own, COLORS.tolist())), read),
    "short palette.png": (picture(lambda own: indexed(own, COLORS[: own.max() + 1].tolist())), shown),
    "own palette.png": (picture(own_palette), shown),
    "indexed.gif": (picture(lambda own: indexed(own, COLORS.tolist()), optimize=False), read),
    "indexed.bmp": (picture(lambda own: indexed(own, COLORS.tolist())), read),
    "indexed.tif": (picture(lambda own: indexed(own, COLORS.tolist())), read),
    "rgb.webp": (picture(in_colors, lossless=True), read),
    "rgb.tif": (picture(in_colors, compression="tiff_lzw"), tifffile.imread),
    "geo.tif": (lambda path, own: tifffile.imwrite(path, own.astype(np.int32), extratags=[GEO]), tifffile.imread),
    "float.npy": (lambda path, own: np.save(path, own[None].astype(np.float32)), np.load),
    "one-hot.npy": (lambda path, own: np.save(path, own == np.arange(5)[:, None, None]), np.load),
}
BINARY = {
    "bit.png": (picture(lambda own: Image.fromarray(own > 0)), read),
    "bit.tif": (picture(lambda own: Image.fromarray(own > 0), compression="group4"), read),
    "bit.bmp": (picture(lambda own: Image.fromarray(own > 0)), read),
}


def dataset_in(form, root, masks):
    suffix, write = form.rpartition(".")[2], (FORMS | BINARY)[form][0]
    (root / "masks").mkdir(parents=True)
    for name, numbers in masks.items():
        save(root / f"images/{name}.png", photo(seed=ord(name)))
        write(root / f"masks/{name}.{suffix}", numbers.astype(np.uint8))
    return root / f"masks/a.{suffix}"


def errors_of(work):
    return {finding.code for finding in inspector.check(work) if finding.severity == "error"}


def copy_back(out, root, work):
    """Copies the whole export over the dataset, which must change no label and raise no new error."""
    before = [labels(work, own.name) for own in inspector.open(work).samples]
    errors = errors_of(work)
    shutil.copytree(out, root, dirs_exist_ok=True)
    assert errors_of(work) <= errors
    for sample, expected in zip(inspector.open(work).samples, before, strict=True):
        assert np.array_equal(labels(work, sample.name), expected)
    with pytest.raises(inspector.DataError, match="already"):
        inspector.export(work, out.with_name("again"), corrected_only=True)


@pytest.mark.parametrize("form", [*FORMS, *BINARY])
def test_a_mask_is_written_as_the_dataset_would_have_stored_it(tmp_path, form):
    """The painted class is one that only the other mask holds."""
    root, out, last = tmp_path / "data", tmp_path / "out", 1 if form in BINARY else 3
    masks = {"a": stripes([0, 1]), "b": stripes(range(last + 1))}
    stored, work = dataset_in(form, root, masks), project_for(root)
    truth = dataset_in(form, tmp_path / "truth", {"a": np.where(WHERE, last, masks["a"])[:, ::-1]})
    inspector.paint(work, "a", WHERE, int(labels(work, "b")[0, -1]))
    edit(work, "a", MoveMask(Move(2)))
    before, forecast = snapshot(root), inspector.export(work, out, corrected_only=True, dry_run=True)
    result = inspector.export(work, out, corrected_only=True)
    written, reader = out / "masks" / stored.name, (FORMS | BINARY)[form][1]
    assert (result.findings, result.corrected_files) == ((), {str(stored): f"masks/{stored.name}"})
    assert (forecast.bytes, forecast.corrected) == (written.stat().st_size, result.corrected)
    assert reader(written).dtype == reader(truth).dtype
    assert np.array_equal(reader(written), reader(truth))
    if not form.endswith("npy"):
        assert (Image.open(written).format, Image.open(written).mode) == (
            Image.open(truth).format,
            Image.open(truth).mode,
        )
        assert np.array_equal(shown(written), shown(truth))
    if form == "geo.tif":
        assert Image.open(written).tag_v2[GEO[0]] == GEO[3]
    assert snapshot(root) == before
    copy_back(out, root, work)


@pytest.fixture
def root(tmp_path):
    return write_pairs(tmp_path / "data", dict.fromkeys("abc", stripes([BLACK, RED, GREEN, GREEN])))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("kind", ["group", "new class", "ignored"])
def test_a_reserved_value_gets_a_stored_or_a_free_one(root, out, kind):
    work = project_for(root)
    edit_palette(work, lambda palette: edits.add_class(edits.renumber(edits.group(palette, "thing", [1, 2]))))
    inspector.paint(work, "a", WHERE, {"group": 1, "new class": 2, "ignored": 255}[kind])
    edit(work, "a", MoveMask(Move(4)))
    notes = " ".join(inspector.export(work, out, corrected_only=True).notes)
    (color,) = {tuple(own) for own in read(out / "masks/a.png")[WHERE[::-1]].tolist()}
    assert color == GREEN if kind == "group" else color not in (BLACK, RED, GREEN)
    assert f"written as {','.join(map(str, color))}, {'the commonest' if kind == 'group' else 'which no'}" in notes
    copy_back(out, root, work)
    inspector.paint(work, "a", WHERE, 1)
    assert (labels(work, "a")[WHERE] == 1).all()


def test_other_changes_under_the_paint_are_still_stale(root):
    work = project_for(root)
    inspector.paint(work, "a", WHERE, 1)
    other = {RED: GREEN, GREEN: RED}[inspection_of(work).context.choice.palette.by_index[1].values[0]]
    save(root / "masks/a.png", np.where(WHERE[..., None], other, read(root / "masks/a.png")).astype(np.uint8))
    assert "stale-correction" in [finding.code for finding in inspector.check(work)]


def test_painting_a_class_away_warns_of_the_default_numbering(root, out):
    work = project_for(root)
    for name in "abc":
        inspector.paint(work, name, labels(work, name) == 1, 0)
    assert "renumbers the classes" in inspector.export(work, out, corrected_only=True).warnings[0].message


@pytest.mark.parametrize("writer", writers.WRITERS, ids=writers.name_of)
def test_every_source_gives_a_file_that_can_be_copied_or_says_that_it_cannot(tmp_path, out, writer):
    (root := tmp_path / "data").mkdir()
    writer(root, writers.scene())
    work, sample = project_for(root), inspector.open(root).samples[1]
    inspector.paint(work, sample.image, pixels(box(0, 0, 4, 24), writers.SIZE), 1)
    result, expected = inspector.export(work, out, corrected_only=True), labels(work, sample.name)
    file = out / result.corrected_files[sample.mask]
    if writer is writers.nifti:
        stored, written = nibabel.load(sample.mask.partition("#")[0]), nibabel.load(file)
        voxels = np.asarray(stored.dataobj).copy()
        voxels[..., 1] = expected
        assert (written.header, np.array_equal(written.dataobj, voxels)) == (stored.header, True)
        return copy_back(out, root, work)
    assert [finding.code for finding in result.warnings] == ["cannot-copy-back"]
    pairs = np.unique(np.dstack([expected, read(file)]).reshape(expected.size, -1), axis=0)
    assert len(pairs) == len(np.unique(expected)) == len(np.unique(pairs[:, 1:], axis=0))
    return None


def test_a_jpeg_becomes_a_png_of_the_same_pixels(tmp_path, out):
    root = tmp_path / "data"
    for name in "abc":
        save(root / f"images/{name}.png", photo((48, 48), ord(name)))
        save(root / f"masks/{name}.jpg", stripes([0, 255], (48, 48)))
    work, where = project_for(root), pixels(box(0, 0, 9, 9), (48, 48))
    inspector.paint(work, "a", where, 1)
    assert "lossy" in inspector.export(work, out, corrected_only=True).warnings[0].message
    assert np.array_equal(read(out / "converted/a.png"), np.where(where, 255, read(root / "masks/a.jpg")))


def test_the_command_refuses_what_it_cannot_do_and_replaces_only_an_untouched_export(root, out):
    work = project_for(root)
    assert "No mask is corrected" in cli("export", work, out, "--corrected-only")[1]["error"]
    for name in "ab":
        inspector.paint(work, name, WHERE, 1)
    assert "--size" in cli("export", work, out, "--corrected-only", "--size", "auto")[1]["error"]
    assert "overlaps" in cli("export", work, root / "masks", "--corrected-only")[1]["error"]
    inspector.export(work, out)
    inspector.mark(work, work, "b", exclude=True)
    status, result = cli("export", work, out, "--corrected-only", "--overwrite")
    assert (status, result["skip_reasons"]) == (0, {str(root / "masks/b.png"): "it is excluded"})
    assert sorted(map(str, snapshot(out))) == ["corrected-masks.json", "masks/a.png"]
    assert json.loads((out / "corrected-masks.json").read_text())["masks"][0]["corrected_pixels"] == 9
    inspector.export(work, out, corrected_only=True, overwrite=True)
    save(out / "masks/a.png", stripes([RED]))
    with pytest.raises(inspector.DataError, match="edits that overwriting would lose"):
        inspector.export(work, out, overwrite=True)


def test_a_free_value_waits_for_a_palette_that_it_cannot_change(tmp_path, out):
    root = write_pairs(tmp_path / "data", dict.fromkeys("ab", stripes([0, 255], WHERE.shape)))
    inspector.paint(work := project_for(root), "a", WHERE, 255)
    before = [labels(work, name) for name in "ab"]
    with pytest.raises(inspector.DataError, match="Accept the palette first") as refusal:
        inspector.export(work, out, corrected_only=True)
    edit_palette(work, lambda _: refusal.value.remedies[0].palette)
    inspector.export(work, out, corrected_only=True)
    shutil.copy(out / "masks/a.png", root / "masks")
    assert np.array_equal([labels(work, name) for name in "ab"], before)
