import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector import LabelClass, Palette
from inspector.palette import edits

ABC = Palette.of(
    [LabelClass(0, "a", (1, 1, 1), (10,)), LabelClass(1, "b", (2, 2, 2), (11,)), LabelClass(4, "c", (3, 3, 3), (12,))],
    [13],
)


def names(palette):
    return {label.index: label.name for label in palette.classes}


def test_merge_and_split_restore_the_class():
    merged = edits.merge(ABC, [0, 1], into=0)
    assert merged.mapping == {10: 0, 11: 0, 12: 4, 13: 255}
    restored = edits.split(merged, [10, 11], {11: ABC.by_index[1]})
    assert (restored, restored.member_names) == (ABC, {})
    assert names(edits.split(merged, [11])) == {0: "a", 4: "c", 5: "b"}


def test_a_taken_index_names_its_holder():
    with pytest.raises(edits.IndexTaken, match="'c'"):
        edits.set_index(ABC, 0, 4)
    assert names(edits.swap(ABC, 0, 4)) == {0: "c", 1: "b", 4: "a"}


def test_renumbering():
    assert names(edits.renumber(ABC)) == {0: "a", 1: "b", 2: "c"}
    assert names(edits.renumber(ABC, [4, 0, 1])) == {0: "c", 1: "a", 2: "b"}
    assert edits.ignore_zero(ABC).mapping == {10: 255, 11: 0, 12: 3, 13: 255}


def test_reordering_keeps_the_indices_in_use():
    assert names(edits.move(ABC, [4], before=0)) == {0: "c", 1: "a", 4: "b"}
    assert names(edits.move(ABC, [0], before=None)) == {0: "b", 1: "c", 4: "a"}


def test_the_ignore_index_gives_way_to_a_class():
    high = edits.set_index(ABC, 4, 255)
    assert high.mapping[12] == 255
    assert high.mapping[13] == 65535
    assert edits.renumber(high).ignore_index == 255


@given(st.data())
def test_no_edit_loses_or_doubles_a_value(data):
    palette = ABC
    for _ in range(8):
        stored = data.draw(st.lists(st.sampled_from([10, 11, 12, 13]), min_size=1, unique=True))
        options = [edits.split(palette, stored), edits.ignore(palette, values=stored), edits.add_class(palette, stored)]
        if palette.classes:
            a, b = (data.draw(st.sampled_from(list(palette.by_index))) for _ in range(2))
            options += [edits.merge(palette, [a], b), edits.swap(palette, a, b), edits.assign(palette, stored, a)]
            options += [edits.move(palette, [a], b), edits.renumber(palette), edits.ignore_zero(palette)]
        palette = data.draw(st.sampled_from(options))
        assert sorted([*palette.ignore, *(v for label in palette.classes for v in label.values)]) == [10, 11, 12, 13]


@pytest.mark.parametrize(("ignore_index", "last"), [(65535, 4), (255, 300), (0, 4), (19, 4)])
def test_an_edit_keeps_an_ignore_index_that_was_chosen(ignore_index, last):
    classes = (LabelClass(1, "a", (1, 1, 1), (10, 11)), LabelClass(last, "c", (3, 3, 3), (12,)))
    palette, earlier = Palette(classes, (13,), ignore_index), {11: LabelClass(ignore_index, "b", (2, 2, 2), (11,))}
    edited = (edits.rename(palette, 1, "x"), edits.merge(palette, [1], last), edits.split(palette, [11], earlier))
    assert [one.mapping[13] for one in edited] == [ignore_index] * 3
