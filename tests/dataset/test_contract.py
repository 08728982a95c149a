"""Every dataset format and every kind of source keeps the same promises. A new one needs a row in `EXAMPLES`."""

import os
import pickle
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from inspector.basics.errors import UnreadableFile
from inspector.dataset import Source, open_dataset, opening, sources
from inspector.dataset.formats import FORMATS
from inspector.dataset.listing import Listing, walk
from inspector.dataset.sources import BoxSource, MaskSource, SampleSource
from inspector.work import Work
from tests.dataset.toy import ToyFormat, write_toy
from tests.files import BLUE, RED, photo, save, snapshot, stripes, write_pairs

NAMES = ("1", "2", "3", "4")


def masks(root, version):
    write_pairs(root, dict.fromkeys(NAMES, stripes([RED, BLUE] * version)), dict.fromkeys(NAMES, photo(seed=version)))


def classes(root, version):
    for name in NAMES:
        save(root / ("cat" if name < "3" else "dog") / f"{name}.jpg", photo(seed=version))


def pictures(root, version):
    for name in NAMES:
        save(root / f"lr/{name}.png", photo((12, 24), version))
        save(root / f"hr/{name}.png", photo((24, 48), version))


def frames_with_boxes(root, version):
    for name in NAMES:
        (root / f"{name}_24x12.yuv").write_bytes(photo(seed=version, channels=1).tobytes())
        (root / f"{name}_24x12.csv").write_text("x,y,w,h\n" + "1,2,3,4\n" * version)


def toy(root, version):
    write_toy(root, dict.fromkeys(NAMES, stripes([0, 1] * version)))
    for name in NAMES:
        save(root / f"images/{name}.png", photo(seed=version))


EXAMPLES = {
    "masks": (masks, {}),
    "images": (classes, {}),
    "picture pairs": (pictures, {"target_format": "image"}),
    "boxes": (frames_with_boxes, {"yuv": "400p"}),
    "toy": (toy, {}),
}
"""For each format, a function writes four samples, which differ from version to version. The options open them."""

ALL_FORMATS = [*FORMATS, ToyFormat()]


@pytest.fixture(autouse=True)
def with_toy_format(monkeypatch):
    monkeypatch.setattr(opening, "FORMATS", ALL_FORMATS)


@pytest.fixture(params=ALL_FORMATS, ids=lambda format: format.name)
def format(request):
    return request.param


@pytest.fixture
def dataset(format, tmp_path):
    return example(format.name, tmp_path / "data")


def example(name, root):
    write, options = EXAMPLES[name]
    root.mkdir()
    write(root, 1)
    return open_dataset(Source(str(root), **options))


def sources_of(dataset):
    return [source for sample in dataset.samples for source in sample.sources]


def content(source):
    read = source.read()
    if isinstance(source, BoxSource):
        return read.numbers.tolist()
    return (read.paint(read.entries) if isinstance(source, MaskSource) else read.pixels).tolist()


def test_the_examples_cover_every_kind_of_source(tmp_path):
    offered = {getattr(sources, name) for name in sources.__all__}
    covered = {type(source) for name in EXAMPLES for source in sources_of(example(name, tmp_path / name))}
    assert {kind for kind in offered if not kind.__abstractmethods__} <= covered


def test_a_format_opens_its_own_example(format, dataset):
    listing = walk(dataset.source.path)
    assert 0 < format.detect(dataset.source, listing) <= 1
    own = format.open(dataset.source, listing, Work())
    assert len(own) == len(NAMES)
    assert (own.kind, [sample.ids for sample in own.samples]) == (dataset.kind, [s.ids for s in dataset.samples])


def test_a_format_does_not_claim_an_empty_folder(format, tmp_path):
    assert format.detect(Source(str(tmp_path), **EXAMPLES[format.name][1]), Listing()) == 0


def test_opening_and_reading_change_nothing(dataset):
    before = snapshot(Path(dataset.source.path))
    assert list(map(content, sources_of(dataset))) == list(map(content, sources_of(dataset)))
    assert open_dataset(dataset.source) == dataset
    assert snapshot(Path(dataset.source.path)) == before


def test_names_and_ids_are_unique(dataset):
    assert len({sample.name for sample in dataset.samples}) == len(NAMES)
    assert len({source.id for source in sources_of(dataset)}) == len(sources_of(dataset))


def test_a_source_has_a_file_only_if_it_is_all_of_that_file(dataset):
    containers = [source.container for source in sources_of(dataset)]
    for source in sources_of(dataset):
        assert os.path.isfile(source.container)
        assert source.file == (source.container if containers.count(source.container) == 1 else None)


def test_sources_are_frozen_and_small(dataset):
    for source in sources_of(dataset):
        assert isinstance(source, SampleSource)
        assert not hasattr(source, "__dict__")
        for field in fields(source):
            with pytest.raises(AttributeError):
                setattr(source, field.name, None)


def test_sources_survive_pickling(dataset):
    for source in sources_of(dataset):
        expected = content(source)
        copy = pickle.loads(pickle.dumps(source))
        assert (copy, hash(copy), copy.stamp(), content(copy)) == (source, hash(source), source.stamp(), expected)


def test_the_header_describes_what_is_read(dataset):
    for source in sources_of(dataset):
        if not isinstance(source, BoxSource):
            header, shape = source.header(), np.shape(content(source))
            assert header == source.read().header
            assert shape == (header.size if isinstance(source, MaskSource) else header.shape)


def test_the_stamp_changes_with_the_content(format, dataset):
    for source in sources_of(dataset):
        os.utime(source.container, (1e9, 1e9))  # A coarse clock could give both versions one time.
    before = [(source.stamp(), content(source)) for source in sources_of(dataset)]
    assert [source.stamp() for source in sources_of(dataset)] == [stamp for stamp, _ in before]
    EXAMPLES[format.name][0](Path(dataset.source.path), 2)
    for source, (stamp, pixels) in zip(sources_of(dataset), before, strict=True):
        assert content(source) != pixels
        assert source.stamp() not in (stamp, None)


@pytest.mark.parametrize("damage", [os.remove, lambda path: Path(path).write_bytes(b"no data")], ids=["lost", "junk"])
def test_a_fault_in_the_data_is_reported_under_the_id(dataset, damage):
    for path in {source.container for source in sources_of(dataset)}:
        damage(path)
    for source in sources_of(dataset):
        with pytest.raises(UnreadableFile) as caught:
            source.read()
        assert caught.value.path == source.id


def test_every_file_is_in_a_sample_or_unused_for_a_reason(dataset):
    root = Path(dataset.source.path)
    extras = {save(root / "figure.png", photo()), save(root / ".hidden.png", photo())}
    for name in ("notes.txt", "scan.dcm"):
        (root / name).write_text("something else")
        extras.add(root / name)
    dataset = open_dataset(dataset.source)
    used = {Path(path) for sample in dataset.samples for path in sample.files}
    assert set(map(Path, dataset.unused.reasons)) == extras
    assert used == {root / path for path in snapshot(root)} - extras
