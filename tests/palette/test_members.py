import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import inspector
from inspector import InspectorError, LabelClass, Palette
from inspector.dataset.masks.reading import Reading
from inspector.palette import edits
from inspector.palette.formats import WRITABLE, native
from inspector.palette.typed import new_value
from tests.files import BLUE, GREEN, RED

NAMES = {RED: "car", GREEN: "truck", BLUE: "sky"}
PLAIN = Palette.of(LabelClass(at, name, color, (color,)) for at, (color, name) in enumerate(NAMES.items()))
GROUPED = edits.group(PLAIN, "vehicle", [0, 1])


def name_of(palette, value):
    return palette.member_names.get(value) or palette.by_index[palette.mapping[value]].name


@given(st.data())
def test_every_value_keeps_its_name_through_any_edits_and_the_file(data):
    palette = PLAIN
    for step in range(8):
        stored = data.draw(st.lists(st.sampled_from(list(NAMES)), min_size=1, unique=True))
        options = [edits.split(palette, stored), edits.ignore(palette, values=stored)]
        options += [edits.group(palette, f"group {step}", values=stored), edits.add_class(palette, stored)]
        if palette.classes:
            a, b = (data.draw(st.sampled_from(list(palette.by_index))) for _ in range(2))
            options += [edits.merge(palette, [a], b), edits.assign(palette, stored, a), edits.ignore(palette, [a])]
            options += [edits.group(palette, name, [a], stored) for name in (f"group {step}", palette.by_index[b].name)]
            options += [edits.renumber(palette), edits.ignore_zero(palette)]
        palette = native.from_document(json.loads(native.write(data.draw(st.sampled_from(options)))))
        # A split adds the value to a name that another class has.
        assert {value: name_of(palette, value).split(" (")[0] for value in NAMES} == NAMES


def test_a_group_takes_the_place_of_its_first_class_and_is_found_in_any_case():
    assert GROUPED.classes[0] == LabelClass(0, "vehicle", RED, (RED, GREEN))
    assert edits.group(GROUPED, "VEHICLE", [2]).classes == (LabelClass(0, "vehicle", RED, (RED, GREEN, BLUE)),)


def test_one_class_can_be_a_group_of_its_own_name():
    palette = edits.group(PLAIN, "sky", [2])
    assert [palette.is_group(label) for label in palette.classes] == [False, False, True]


def test_only_names_make_a_file_of_version_2():
    numbered = Palette.of([LabelClass(0, "class 0", RED, (RED,)), LabelClass(1, "class 1", BLUE, (BLUE,))])
    palettes = (PLAIN, edits.ignore(numbered, [0]), edits.split(GROUPED, [RED, GREEN]), GROUPED)
    assert [native.to_document(palette)["version"] for palette in palettes] == [1, 1, 1, 2]


def test_names_do_not_change_what_a_public_palette_equals():
    bare = Palette.of(GROUPED.classes)
    assert bare == GROUPED
    assert hash(bare) == hash(GROUPED)
    assert edits.rename_member(GROUPED, RED, "van") != GROUPED


@pytest.mark.parametrize("format", WRITABLE)
def test_other_formats_say_that_they_lose_the_names(tmp_path, format):
    losses = Palette.of(GROUPED.classes, member_names=GROUPED.member_names).save(tmp_path / "map", format)
    assert any("leaves out 'car', 'truck'" in loss for loss in losses) == (format != "json")


def test_an_exports_mapping_has_the_names(colors, tmp_path):
    inspector.export(colors, tmp_path / "out", palette=edits.renumber(GROUPED))
    assert Palette.load(tmp_path / "out/mapping.json").member_names == {RED: "car", GREEN: "truck"}
    assert json.loads((tmp_path / "out/palette.json").read_text())["version"] == 1


COLORS, ALPHA, NUMBERS = Reading(gray=False), Reading(gray=False, alpha=True), Reading()


@pytest.mark.parametrize(
    ("text", "reading", "value"),
    [
        (" (1, 2, 3) ", COLORS, (1, 2, 3)),
        ("#00008E", COLORS, (0, 0, 142)),
        ("1 2 3 255", COLORS, (1, 2, 3)),
        ("1,2,3", ALPHA, (1, 2, 3, 255)),
        ("-1", NUMBERS, -1),
    ],
)
def test_a_typed_value_is_spelled_as_the_masks_store_it(text, reading, value):
    assert new_value(text, reading, Palette()) == value


@pytest.mark.parametrize(
    ("text", "reading", "cause"),
    [
        ("", COLORS, "not a value"),
        ("1,2", COLORS, "not a value"),
        ("1.5", NUMBERS, "not a value"),
        ("9" * 5000, NUMBERS, "not a value"),
        ("7", COLORS, "hold colors"),
        ("1,2,3", NUMBERS, "hold numbers"),
        ("5", NUMBERS, "belongs to “five”"),
        ("5,5,5", ALPHA, "belongs to “five”"),
        ("255", NUMBERS, "is ignored"),
    ],
    ids=lambda part: str(part)[:12],
)
def test_a_typed_value_that_cannot_work_is_refused(text, reading, cause):
    with pytest.raises(InspectorError, match=cause):
        new_value(text, reading, Palette.of([LabelClass(0, "five", RED, (5,))], [255]))


def test_a_new_class_gets_a_name_that_no_other_has():
    palette = edits.add_class(edits.ignore_zero(edits.add_class(PLAIN)))
    assert [label.name for label in palette.classes] == ["truck", "sky", "class 3", "class 4"]


@pytest.mark.parametrize(("chosen", "expected"), [(None, BLUE), ((9, 9, 9), (9, 9, 9)), (RED, RED)])
def test_a_group_has_the_color_of_its_largest_member_unless_one_was_chosen(chosen, expected):
    pixels = {RED: 1, GREEN: 2, BLUE: 3}
    first = edits.color_group(GROUPED, 0, pixels, [PLAIN])
    assert first.by_index[0].color == GREEN
    first = edits.recolor(first, 0, chosen) if chosen else first
    grown = edits.color_group(edits.group(first, "vehicle", [2]), 0, pixels, [PLAIN, first])
    assert grown.by_index[0].color == expected


def test_a_class_that_takes_others_in_keeps_its_color():
    assert edits.color_group(edits.merge(PLAIN, [2], 0), 0, {BLUE: 9}, [PLAIN]).by_index[0].color == RED
