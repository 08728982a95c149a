from pathlib import Path

import pytest

import inspector
from inspector.demo import write_demo
from inspector.reviewing.models import DEFAULT_MODEL, pending_download


@pytest.mark.skipif(bool(pending_download(DEFAULT_MODEL)), reason=f"needs {DEFAULT_MODEL}, which a review downloads")
def test_the_three_wrong_labels_lead_the_review(tmp_path):
    review = inspector.review(write_demo(tmp_path / "demo"), palette="cityscapes")
    found = {Path(sample.image).stem: sample.suspects[0] for sample in review.suspect_samples[:3]}
    assert sorted(found) == ["street_06", "street_09", "street_19"]
    assert found["street_06"].kind == "shifted"
    assert [review.class_names[found[name].proposed] for name in ("street_09", "street_19")] == ["car", "car"]
