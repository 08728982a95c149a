import pytest

import inspector
from inspector.basics.errors import Cancelled
from inspector.scanning import ValueCount, scan_dataset, with_decoded_images
from inspector.work import Work
from tests.files import BLUE, GREEN, RED

COUNTS = (ValueCount(BLUE, 408, 3), ValueCount(GREEN, 120, 1), ValueCount(RED, 408, 3))


@pytest.mark.parametrize("workers", [1, 3])
def test_counts_are_exact(colors, workers):
    scan = inspector.scan(colors, workers=workers)
    assert scan.values == COUNTS
    assert scan.sizes == {(12, 24): 2, (12, 30): 1}


def test_no_cache_neither_reads_nor_writes(colors, home, decoded):
    inspector.scan(colors, cache=False)
    assert not (home / "cache").exists()
    inspector.scan(colors)
    inspector.scan(colors, cache=False)
    assert len(decoded) == 9


def test_a_bad_file_does_not_stop_the_scan(colors):
    (colors / "masks/a.png").write_bytes(b"")
    scan = inspector.scan(colors)
    assert scan.errors == {str(colors / "masks/a.png"): "it is empty"}
    assert [count.files for count in scan.values] == [2, 1, 2]


def test_results_stream_in(colors, monkeypatch):
    monkeypatch.setattr("inspector.work.updates._FIRST_SECONDS", 0)
    updates = []
    scan_dataset(inspector.open(colors), Work(), updates.append)
    assert updates[0].values == (ValueCount(BLUE, 144, 1), ValueCount(RED, 144, 1))


def test_a_cancelled_scan_keeps_what_it_learned(colors, decoded):
    def stop_after_one(task, done, total):
        if task == "Scanning" and done:
            raise Cancelled

    with pytest.raises(Cancelled):
        inspector.scan(colors, progress=stop_after_one)
    decoded.clear()
    inspector.scan(colors)
    assert "a.png" not in decoded


def test_a_second_scan_can_keep_the_masks_of_the_first(colors, decoded):
    first = inspector.scan(colors, cache=False).facts
    second = with_decoded_images(first, Work(cache=False))
    assert (second.is_decoded, second.values, len(decoded)) == (True, COUNTS, 3)
