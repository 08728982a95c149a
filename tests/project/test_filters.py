"""Random filters must give what plain loops over the files give."""

import random

import numpy as np

import inspector
from inspector.dataset import Source
from inspector.dataset.opening import open_dataset
from inspector.inspection import Inspection
from inspector.inspection.filters import Classes, Condition, Filters, KnownClass, meanings, offered, suggested
from inspector.inspection.marking import Marking
from inspector.inspection.querying import Search
from inspector.inspection.sample_marks import MarkIndex
from inspector.labeling.coverage import Coverage
from inspector.palette import LabelClass, Palette
from inspector.project.model import Project
from inspector.scanning import scan_dataset
from inspector.work import Work
from tests.files import photo, read, save, stripes, write_pairs


def scanned(root):
    return scan_dataset(open_dataset(Source(str(root))), Work())


def marked_dataset(root, chance):
    """Returns an inspection with random marks, and for each sample the titles of all conditions that it meets."""
    for at in range(30):
        name, size = f"{chance.choice(['train', 'val'])}/{at}.png", chance.choice([(12, 24), (12, 36)])
        save(root / "images" / name, photo(size, at))
        save(root / "masks" / name, stripes(chance.sample(range(4), 2), size))
    scan = scanned(root)
    dataset, project, truths = scan.dataset, Project(scan.dataset.source), []
    for sample in dataset.samples:
        mask, tags = read(sample.mask), tuple(tag for tag in ("dusk", "wet") if chance.random() < 0.4)
        note, moved = chance.choice(["", "look"]), chance.choice([None, None, "test"])
        states = {"reviewed": chance.random() < 0.5, "excluded": chance.random() < 0.5, "noted": note}
        marking = Marking(tags, (), note, states["reviewed"], states["excluded"], moved)
        project = marking.applied(project, dataset, [sample.image])
        truths.append(
            {f"in {moved or sample.split}", f"size 12×{mask.shape[1]}"}
            | {f"has class {value}" for value in np.unique(mask)}
            | {f"tagged {tag}" for tag in tags}
            | {state for state, holds in states.items() if holds}
        )
    return Inspection.of(scan, project), truths


def meets(truth, conditions):
    """Of several splits or sizes, any will do."""
    either = {
        facet: [own.title for own in conditions if own.facet == facet and not own.is_negated]
        for facet in ("split", "size")
    }
    return all(
        own.opposite.title not in truth if own.is_negated else not truth.isdisjoint(either.get(own.facet, [own.title]))
        for own in conditions
    )


def test_random_filters_and_their_counts(tmp_path):
    chance = random.Random(0)
    inspection, truths = marked_dataset(tmp_path, chance)
    dataset, search = inspection.scan.dataset, Search(inspection)
    classes = Classes(dataset, Coverage(inspection.scan, inspection.context.choice.palette))
    offers = offered(search, classes)
    assert {own.title: count for own, count in offers.items()} == {"corrected": 0} | {
        title: sum(title in truth for truth in truths) for title in set().union(*truths)
    }
    for _ in range(300):
        filters = Filters()
        for offer in chance.sample(list(offers), chance.randint(1, 4)):
            filters = filters.with_condition(*meanings(chance.choice([offer, offer.opposite]).title, offers))
        expected = [at for at, truth in enumerate(truths) if meets(truth, filters.conditions)]
        assert search.positions(filters.query(classes, ("dusk", "wet"))) == expected, filters


def test_the_mark_index_says_what_was_marked(tmp_path):
    inspection, truths = marked_dataset(tmp_path, random.Random(1))
    mark_index = MarkIndex(inspection.scan.dataset, inspection.project)
    for sample, truth in zip(inspection.scan.dataset.samples, truths, strict=True):
        marks = mark_index.of(sample)
        assert f"in {marks.moved_to or mark_index.unmoved_split(sample)}" in truth
        assert marks.tags == tuple(tag for tag in ("dusk", "wet") if f"tagged {tag}" in truth)
        assert (marks.is_reviewed, marks.is_excluded) == ("reviewed" in truth, "excluded" in truth)


def test_a_filter_goes_when_nothing_tells_its_pixels(colors):
    scan = scanned(colors)
    classes = Classes(scan.dataset, Coverage(scan, Palette((LabelClass(0, "road", (1, 1, 1), ((200, 0, 0),)),))))
    gone = (Condition("class", KnownClass("new")), Condition("class", KnownClass("road", frozenset([7])), True))
    assert Filters(gone).followed(classes) == (Filters(), ["has new", "lacks road"])


def test_suggestions_start_with_what_enter_would_do():
    offers = [Condition("class", KnownClass("road")), Condition("finding", "binary-255")]
    titles = {text: [own.title for own in suggested(text, offers)] for text in ("road", "no ro", "255")}
    assert titles == {
        "road": ["has road", "lacks road", "text “road”"],
        "no ro": ["text “no ro”", "lacks road"],
        "255": ["text “255”", "finding binary-255", "no finding binary-255"],
    }


def test_a_shared_name_has_all_its_meanings_and_a_title_has_one():
    offers = [Condition("split", "train"), Condition("class", KnownClass("train"))]
    offers += [Condition("tag", "reviewed"), Condition("state", "reviewed")]
    expected = {
        "train": ["in train", "has train"],
        "no train": ["not in train", "lacks train"],
        "lacks train": ["lacks train"],
        "not reviewed": ["not tagged reviewed", "not reviewed"],
    }
    assert {text: [own.title for own in meanings(text, offers)] for text in expected} == expected


def test_find_and_mark_know_a_groups_members(tmp_path):
    data = write_pairs(tmp_path / "data", {"a": stripes([0, 1]), "b": stripes([0, 2]), "c": stripes([0])})
    classes = (LabelClass(0, "road", (1, 1, 1), (0,)), LabelClass(1, "human", (2, 2, 2), (1, 2)))
    palette = inspector.Palette(classes, member_names={1: "person", 2: "rider"})
    assert [found.name for found in inspector.find(data, palette=palette, lacks="person")] == ["b", "c"]
    inspector.mark(
        data, tmp_path / "work.inspector", inspector.find(data, palette=palette, has="rider"), add_tag="bike"
    )
    assert [found.name for found in inspector.find(tmp_path / "work.inspector", tag="bike")] == ["b"]
