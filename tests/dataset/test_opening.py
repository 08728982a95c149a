from pathlib import Path

import pytest

import inspector
from tests.files import photo, save, stripes


def test_pairs_go_by_name_and_not_by_position(colors):
    (colors / "masks/a.png").rename(colors / "masks/z.png")
    data = inspector.open(colors)
    assert [(Path(s.image).stem, Path(s.mask).stem) for s in data.samples] == [("b", "b"), ("c", "c")]
    assert data.unpaired_images == (str(colors / "images/a.png"),)
    assert data.unpaired_masks == (str(colors / "masks/z.png"),)


def test_two_folders_pair_across_extensions(tmp_path):
    save(tmp_path / "x/one.JPG", photo(), format="JPEG")
    save(tmp_path / "y/one.png", stripes([0, 1]))
    (sample,) = inspector.open(tmp_path / "x", masks=tmp_path / "y").samples
    assert sample.files == (str(tmp_path / "x/one.JPG"), str(tmp_path / "y/one.png"))


def test_an_ambiguous_pair_is_reported_and_not_guessed(colors):
    save(colors / "masks/a.bmp", stripes([0, 1]))
    data = inspector.open(colors)
    assert [sample.name for sample in data.samples] == ["b", "c"]
    assert [sorted(Path(path).name for path in group) for group in data.ambiguous] == [["a.bmp", "a.png", "a.png"]]


def test_hidden_files_are_never_samples(colors):
    for folder in ("images", "masks"):
        (colors / folder / "._a.png").write_bytes(b"resource fork")
    assert len(inspector.open(colors)) == 3


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(inspector.InspectorError, match="nowhere does not exist"):
        inspector.open(tmp_path / "nowhere")
