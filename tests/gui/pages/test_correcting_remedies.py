"""Findings whose buttons correct masks, or settle a correction that no longer fits."""

import numpy as np
import pytest

import inspector
from tests.correcting.projects import box, labels, pixels, project_for
from tests.files import read, save
from tests.reviewing.scenes import SIZE, scene, write_scenes


def test_a_mirrored_mask_is_shown_and_mirrored_back(user, tmp_path):
    root = write_scenes(tmp_path / "data", damage={8: np.fliplr})
    user.drop(root)
    user.go_to("Overview")
    user.press("Mirror these masks…")
    assert f"changes for {np.count_nonzero(scene(8)[1] != read(root / 'masks/08.png')):,} pixels" in user.text()
    assert not user.workspace.project.corrections.masks
    user.press("Apply")
    assert "✓ A mask seems shifted" in user.text()
    assert np.array_equal(labels(user.workspace.document.path, "08"), scene(8)[1])
    user.keys("Ctrl+Z")
    assert not user.workspace.project.corrections.masks


@pytest.mark.parametrize("keeps", [True, False])
def test_a_stale_correction_is_kept_or_dropped(user, tmp_path, keeps):
    root, where = write_scenes(tmp_path / "data"), pixels(box(0, 0, 40, 40), SIZE)
    work, new = project_for(root), scene(3)[1].copy()
    inspector.paint(work, "03", where, 2)
    new[-1] = 1
    save(root / "masks/03.png", new)
    user.drop(work)
    user.go_to("Overview")
    user.press("Keep the corrections on the new masks…" if keeps else "Drop the corrections…")
    user.press("Apply")
    assert "has changed since it was corrected" not in user.text()
    assert np.array_equal(labels(work, "03"), np.where(where & keeps, 2, new))


def test_paint_from_a_script_reaches_the_counts_and_the_filters_of_an_open_window(user, tmp_path):
    work = project_for(write_scenes(tmp_path / "data"))
    user.drop(work)
    listing, before = user.window.page("Inspect").samples.listing, user.workspace.coverage.by_index[2].pixels
    changed = inspector.paint(work, "03", np.ones(SIZE, bool), 2)
    user.workspace.catch_up()
    user.settle()
    assert changed == np.count_nonzero(scene(3)[1] != 2)
    assert user.workspace.coverage.by_index[2].pixels == before + changed
    assert {own.title: count for own, count in listing.offers.items()}["corrected"] == 1
    user.keys("Ctrl+Z")
    assert user.workspace.coverage.by_index[2].pixels == before
