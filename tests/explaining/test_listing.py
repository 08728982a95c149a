"""Provokes the errors of loaders that find no files, or not the right ones."""

import pytest
from PIL import Image
from torch.utils.data import DataLoader
from torchvision.datasets import ImageFolder

import inspector
from tests.explaining.raising import traceback_of, verdict
from tests.files import photo, save, stripes, write_pairs


@pytest.fixture
def pairs(tmp_path):
    return write_pairs(tmp_path / "data", dict.fromkeys("abcdef", stripes([0, 1])))


def test_image_folder_without_class_folders(tmp_path, pairs):
    (tmp_path / "empty").mkdir()
    roots = (tmp_path / "empty", pairs / "images", tmp_path / "gone", pairs / "images/a.png")
    errors = [traceback_of(lambda root=root: ImageFolder(root)) for root in roots]
    assert list(map(verdict, errors)) == ["no-class-folders", "no-class-folders", "missing-file", "missing-file"]
    assert "6 samples, in *.png (6)" in inspector.explain(errors[1], pairs / "images").message
    assert "pairs the files" in inspector.explain(errors[1], pairs).fix


@pytest.mark.parametrize("name", ["dog", ".ipynb_checkpoints"])
@pytest.mark.parametrize("classes", [["ant"], ["ant", "bee", "cat"]])
def test_an_empty_class_folder_is_named(tmp_path, name, classes):
    for at, label in enumerate(classes):
        save(tmp_path / label / f"{at}.png", photo(seed=at))
    (tmp_path / name).mkdir()
    explanation = inspector.explain(traceback_of(lambda: ImageFolder(tmp_path)), tmp_path)
    assert (explanation.cause, explanation.files, explanation.remedies) == ("empty-class", (str(tmp_path / name),), ())


def test_an_empty_dataset_is_shown_the_patterns_that_exist(pairs):
    error = traceback_of(lambda: DataLoader(list(pairs.glob("images/*.jpg")), shuffle=True))
    assert "images/*.png (6), masks/*.png (6)" in inspector.explain(error, pairs).message.replace("\\", "/")


def test_a_missing_file_is_traced_to_what_exists(pairs):
    def explained(path):
        return inspector.explain(traceback_of(lambda: Image.open(path)), pairs)

    assert explained(pairs / "masks/b.jpg").files == (str(pairs / "masks/b.png"),)
    assert "working directory" in explained("elsewhere/masks/b.png").message
    assert explained(pairs / "masks/z.png").files == ()
    (pairs / "masks/c.png").unlink()
    assert explained(pairs / "masks/c.png").files == (str(pairs / "images/c.png"),)
    assert inspector.explain("AssertionError: No mask found for c", pairs).files == (str(pairs / "images/c.png"),)
    assert inspector.explain("ValueError: Fail to read x/masks/b.jpg", pairs).files == (str(pairs / "masks/b.png"),)
