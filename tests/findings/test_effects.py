"""Every remedy of a refused export has an effect in numbers."""

import numpy as np
import pytest

import inspector
from tests.files import BLUE, RED, photo, save, stripes, write_pairs

PLAIN = stripes([0, 1])


def effects(root, **options):
    with pytest.raises(inspector.DataError) as refusal:
        inspector.export(root, root.parent / "out", **options)
    return {remedy.title: remedy.effect for remedy in refusal.value.remedies}


def palette_of(*values):
    return inspector.Palette.of([inspector.LabelClass(at, str(at), RED, (value,)) for at, value in enumerate(values)])


@pytest.fixture
def root(tmp_path):
    return tmp_path / "data"


def test_a_broken_file(root):
    (write_pairs(root, dict.fromkeys("ab", PLAIN)) / "masks/a.png").write_bytes(b"")
    assert effects(root) == {"Leave them out": "Leaves out 1 file."}


def test_a_value_without_a_class(root):
    write_pairs(root, {"a": stripes([RED, BLUE]), "b": stripes([RED])})
    assert effects(root, palette=palette_of(RED)) == {
        "Write them as ignored": "Writes 144 pixels in 1 mask as ignored."
    }


def test_a_blended_border(root):
    mask = stripes([RED, BLUE], (48, 64))
    mask[:, 32] = (100, 0, 100)
    assert effects(write_pairs(root, dict.fromkeys("ab", mask))) == {
        "Repair the masks": "Repairs 96 pixels in 2 masks that have no class.",
        "Write them as ignored": "Writes 96 pixels in 2 masks as ignored.",
        "Keep them as classes": "Keeps 96 pixels in 2 masks with the values that they have.",
    }


def test_lossy_masks_with_close_values(root):
    save(root / "images/a.png", photo((16, 32)))
    save(root / "masks/a.jpg", stripes([0, 1], (16, 32)), quality=100)
    assert effects(root, palette=palette_of(0, 1)) == {
        "Repair the masks": "Repairs the borders in 1 lossy mask.",
        "Write them as they are": "Writes 1 lossy mask without repair.",
    }


def test_images_that_the_layout_cannot_hold(root):
    write_pairs(root, dict.fromkeys("ab", PLAIN), dict.fromkeys("ab", photo(channels=1).astype(np.uint16) * 200))
    assert effects(root, layout="voc") == {
        "Use plain folders": "Lets the export of 2 samples go on, and changes no pixel.",
        "Convert to 8-bit gray": "Converts 2 images.",
    }


def test_a_warning_in_strict_mode(root):
    write_pairs(root, {"a": stripes([0, 60, 255])})
    assert effects(root, strict=True) == {"Allow warnings": "Lets the export of 1 sample go on, and changes no pixel."}
