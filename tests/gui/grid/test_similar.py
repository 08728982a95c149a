"""Similar images, in the grid and in `find`. No model is on disk here, so sketches are compared."""

import numpy as np
import pytest

import inspector
from inspector.cli import run
from tests.files import BLUE, RED, cli, photo, stripes, write_pairs

SIZE = (48, 64)


@pytest.fixture
def blends(tmp_path, no_model):
    """Each image is a blend of two photos, so the order of likeness to `c` is known: e, a, d, b."""
    shares = {"a": 0.4, "b": 1, "c": 0, "d": 0.7, "e": 0.15}
    first, second = photo(SIZE, 1), photo(SIZE, 2)
    images = {name: (first * (1 - share) + second * share).astype(np.uint8) for name, share in shares.items()}
    images["a"] = images["a"].repeat(2, axis=0).repeat(2, axis=1)
    masks = {name: stripes([RED, BLUE], image.shape[:2]) for name, image in images.items()}
    return write_pairs(tmp_path / "blends", masks, images)


def listed(user):
    return "".join(user.workspace.dataset.samples[at].name for at in user.inspect.samples.model.positions)


def test_the_grid_lists_the_nearest_first_and_says_how_it_compared(user, blends):
    user.drop(blends)
    panel = user.inspect.samples
    user.pick(panel.order, "least")
    user.workspace.focus.show_sample(2)
    user.settle()
    user.window.commands["similar"].trigger()
    user.settle()
    assert (listed(user), user.workspace.focus.sample.name, user.inspect.grid.isVisible()) == ("ceadb", "c", True)
    assert (panel.chips.titles, panel.order.currentText()) == (["like c"], "by similar sketch")
    assert "Only small sketches" in user.text()
    user.keys("End")
    user.press("Find similar")
    assert listed(user) == "bdaec"
    user.keys("Ctrl+Shift+F")
    assert (listed(user), panel.order.currentText()) == ("abcde", "by name")


def test_an_excluded_sample_can_be_the_example(user, blends):
    user.drop(blends)
    user.keys("Right", "Right", "X", "Shift+D")
    assert listed(user) == "ceadb"


def test_find_sorts_by_likeness_within_the_filters(blends, capsys):
    found = inspector.find(blends, similar_to=blends / "masks/c.png")
    assert [(sample.name, sample.similar_by) for sample in found] == [(name, "sketch") for name in "eadb"]
    assert found[0].similarity > found[1].similarity > found[-1].similarity
    _, result = cli("find", blends, "--similar-to", "c", "--size", "48x64")
    assert [sample["name"] for sample in result["samples"]] == list("edb")
    assert run(["find", str(blends), "--similar-to", "c"]) == 0
    assert "Only small sketches" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("filters", "words"), [({"similar_to": "z"}, "z is no sample"), ({"similar_to": "c", "most": 0}, "one order")]
)
def test_find_refuses_what_it_cannot_sort_by(blends, filters, words):
    with pytest.raises(inspector.InspectorError, match=words):
        inspector.find(blends, **filters)
