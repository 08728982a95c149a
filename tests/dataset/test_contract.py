"""Every dataset format and every kind of source keeps the same promises. A new one needs a row in `EXAMPLES`."""

import os
import pickle
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import inspector
from inspector.basics.errors import UnreadableFile
from inspector.dataset import Source, open_dataset, opening, sources
from inspector.dataset.formats import FORMATS
from inspector.dataset.listing import Listing
from inspector.dataset.sources import BoxSource, DrawnMask, MaskSource, SampleSource
from inspector.storage.blobs import blob_at
from tests.correcting.projects import box, pixels, project_for
from tests.dataset.toy import ToyFormat, write_toy
from tests.files import BLUE, RED, photo, read, save, snapshot, stripes, write_pairs
from tests.formats import writers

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


def with_scene(writer, root, version):
    writer(root, writers.scene(version))


EXAMPLES = {
    "masks": (masks, {}),
    "images": (classes, {}),
    "picture pairs": (pictures, {"target_format": "image"}),
    "boxes": (frames_with_boxes, {"yuv": "400p"}),
    "toy": (toy, {}),
    **{writer.__name__: (partial(with_scene, writer), {}) for writer in writers.WRITERS},
}
"""In each example, a function writes four samples, which differ from version to version. The options open them."""

ALL_FORMATS = [*FORMATS, ToyFormat()]


@pytest.fixture(autouse=True)
def with_toy_format(monkeypatch):
    monkeypatch.setattr(opening, "FORMATS", ALL_FORMATS)


@pytest.fixture(params=EXAMPLES)
def name(request):
    return request.param


@pytest.fixture
def dataset(name, tmp_path):
    return example(name, tmp_path / "data")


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


def test_the_examples_cover_every_format_and_every_kind_of_source(tmp_path):
    datasets = [example(name, tmp_path / name) for name in EXAMPLES]
    assert {dataset.format for dataset in datasets} == {format.name for format in ALL_FORMATS}
    offered = {getattr(sources, name) for name in sources.__all__}
    covered = {type(source) for dataset in datasets for source in sources_of(dataset)}
    assert {kind for kind in offered if not kind.__abstractmethods__} <= covered | {sources.CorrectedMask}


def test_naming_the_format_changes_no_sample(name, dataset):
    named = open_dataset(replace(dataset.source, annotation_format=dataset.format))
    assert (named.kind, len(dataset)) == (dataset.kind, len(NAMES))
    assert named.samples == dataset.samples or name in ("layers", "layers_by_suffix", "tiff_stack")


@pytest.mark.parametrize("format", ALL_FORMATS, ids=lambda format: format.name)
def test_a_format_does_not_claim_an_empty_folder(format, tmp_path):
    for options in ({}, {"target_format": "image"}, {"yuv": "400p"}):
        assert format.detect(Source(str(tmp_path), **options), Listing()) == 0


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
        is_whole = source.id == source.container and containers.count(source.container) == 1
        assert source.file == (source.container if is_whole and not isinstance(source, DrawnMask) else None)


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


def test_the_stamp_changes_with_the_content(name, dataset):
    for path in Path(dataset.source.path).rglob("*"):
        os.utime(path, (1e9, 1e9))  # A coarse clock could give both versions one time.
    old = sources_of(open_dataset(dataset.source))
    before = [(source.stamp(), content(source)) for source in old]
    assert [source.stamp() for source in old] == [stamp for stamp, _ in before]
    EXAMPLES[name][0](Path(dataset.source.path), 2)
    for source, new, (stamp, earlier) in zip(old, sources_of(open_dataset(dataset.source)), before, strict=True):
        assert content(new) != earlier
        assert {source.stamp(), new.stamp()}.isdisjoint({stamp, None})
        with suppress(UnreadableFile):  # A source that holds a part of its file must refuse to give the old content.
            assert content(source) == content(new)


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
    paths = (*dataset.tables, *(path for sample in dataset.samples for path in sample.paths))
    used = {Path(blob_at(path).container) for path in paths}
    assert set(map(Path, dataset.unused.reasons)) == extras
    assert used == {root / path for path in snapshot(root)} - extras


def test_a_correction_reaches_the_export(name, dataset, tmp_path):
    if not dataset.has_masks:
        pytest.skip("Only masks can be corrected.")
    work, sample = project_for(Path(dataset.source.path)), dataset.samples[1]
    inspector.export(work, tmp_path / "before", masks_only=True)
    expected = {path.name: read(path).copy() for path in (tmp_path / "before").rglob("*.png")}
    changed = expected[f"{sample.image_source.stem}.png"]
    count = 0
    for region, index in ((box(0, 0, 4, 24), 1), (box(8, 8, 11, 12), 255)):
        where = pixels(region, changed.shape)
        count += inspector.paint(work, sample.image, where, index)
        changed[where] = index
    assert inspector.export(work, tmp_path / "after", masks_only=True).corrected == {sample.mask: count}
    for path in (tmp_path / "before").rglob("*.png"):
        assert np.array_equal(read(tmp_path / "after" / path.relative_to(tmp_path / "before")), expected[path.name])
