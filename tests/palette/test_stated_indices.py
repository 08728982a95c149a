"""A label map gives the indices that it states, says what it skips or changes, or is refused."""

import json
import random

import pytest
import yaml

import inspector
from inspector import InspectorError, LabelClass, Palette
from inspector.palette.conversion import to_indices
from inspector.palette.formats import parse_label_map
from tests.files import stripes, write_pairs

STATED = {0: "background", 2: "dog", 1: "traffic light"}
LINES = [
    *("{n}: {i}", "{n}:{i}", "{n} {i}", "{n}\t{i}", "{n}={i}", "{n} = {i}", "{n} - {i}", "{n} -> {i}", "{n} ({i})"),
    *("'{n}': {i},", '"{n}": {i}  # checked', "{n} {i} # checked"),
    *(
        "{i}. {n}",
        "{i}.{n}",
        "{i}) {n}",
        "{i} - {n}",
        "{i} => {n}",
        "{i}: '{n}'  # checked",
        '{i}: "{n}"',
        "'{i}': {n}",
    ),
]


def names(palette):
    return {label.index: label.name for label in palette.classes}


@pytest.mark.parametrize("line", LINES)
def test_lines_give_their_stated_indices(line):
    palette = parse_label_map("".join(line.format(i=index, n=name) + "\n" for index, name in STATED.items()))
    assert (names(palette), palette.numbered_by_order, palette.notes) == (STATED, False, ())


@pytest.mark.parametrize("seed", range(40))
def test_yaml_reads_as_pyyaml_wrote_it(seed):
    rng = random.Random(seed)
    chosen = rng.sample(["road", "no", "null", "7", "1.5", "a: b", "#1", "it's", "道路", "big car", "[x]"], 4)
    as_dict = rng.random() < 0.5
    truth = dict(zip(rng.sample(range(9), 4) if as_dict else range(4), chosen, strict=True))
    document = {"path": "C:/data", "train": ["a", "b"], "nc": 4, "names": truth if as_dict else chosen}
    style = {"default_flow_style": rng.choice([None, False]), "explicit_start": rng.random() < 0.3}
    palette = parse_label_map(yaml.safe_dump(document, allow_unicode=True, sort_keys=rng.random() < 0.5, **style))
    assert (names(palette), palette.numbered_by_order) == (truth, not as_dict)


@pytest.mark.parametrize(
    "text",
    [
        "# ours\npath: d  # root\ntest:  # none\nnames:\n  # first\n  0: no  # a word\n  1: 7\ndownload: |\n  a = 1\n",
        "train: images\r\nnames: [no, 7]  # two\r\n",
        "- no\n- '7'  # seven\n",
    ],
)
def test_yaml_as_people_type_it(text):
    assert names(parse_label_map(text)) == {0: "no", 1: "7"}


@pytest.mark.parametrize("layout", ["ultralytics", "nnunet"])
def test_our_own_exports_read_back(tmp_path, layout):
    palette = Palette.of([LabelClass(0, "background", (0, 0, 0), (0,)), LabelClass(1, "a: #b", (9, 9, 9), (1,))], [255])
    root = write_pairs(tmp_path / "in", {"a": stripes([0, 1, 255])})
    inspector.export(root, tmp_path / "out", palette=palette, layout=layout)
    (path,) = (tmp_path / "out").rglob("data.yaml" if layout == "ultralytics" else "dataset.json")
    assert names(Palette.load(path)) == names(palette)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path: data\ntrain: images", "fits no known format"),
        ("path: data\ntrain: [a, b]", "fits no known format"),
        ("Animals:\n- cat\n- dog", "fits no known format"),
        ("road\ncar\nbus\ncat: 7", "Line 4 fits no known format"),
        ("road\ncar\nbus\n7. cat", "Line 4 fits no known format"),
        ("road=gray\ncar=blue", "fits no known format"),
        ("road | gray\ncar | blue", "fits no known format"),
        ("road # paved\ncar", "fits no known format"),
        ("<labels>\n<name>road</name>\n</labels>", "fits no known format"),
        ("a.png\nb.png", "fits no known format"),
        ("- 1 road\n- 2 car", "fits no known format"),
        ("cat 1\ndog 2\nbird", "Line 3"),
        ("cat: 1\ndog: 1", "Line 2 repeats"),
        ("names:\n  0: a\n  0: b", "more than once"),
        ("nc: 3\nnames: [a, b]", "nc: 3"),
        ("names:\n  0: a\n 1: b", "Line 3 is not valid YAML"),
        ('{"labels": {"background": 0, "whole": [1, 2]}, "regions_class_order": [1]}', "regions"),
    ],
)
def test_what_is_not_plainly_a_label_map_is_refused(text, cause):
    with pytest.raises(InspectorError, match=cause):
        parse_label_map(text)


@pytest.mark.parametrize(
    "listed", [["grade 3", "grade 4"], ["road", "route 66", "car"], ["car", "2 wheeler", "bus"], ["vehicle:car", "C#"]]
)
def test_names_may_hold_numbers_and_signs(listed):
    palette = parse_label_map("\n".join(listed))
    assert (names(palette), palette.numbered_by_order, palette.notes) == (dict(enumerate(listed)), True, ())


@pytest.mark.parametrize("color", ["{} {} {}", "\t{}\t{}\t{}", "{}, {}, {}", "({}, {}, {})", "#{:02x}{:02x}{:02x}"])
@pytest.mark.parametrize("sign", ["", ":"])
def test_names_with_colors(color, sign):
    colors = {"road": (128, 64, 128), "traffic light": (250, 170, 30), "3d_sign": (0, 0, 7)}
    palette = parse_label_map("\n".join(f"{name}{sign} {color.format(*rgb)}" for name, rgb in colors.items()))
    assert {label.name: label.values[0] for label in palette.classes} == colors


def test_slicers_csv():
    header = "LabelValue,Name,Color_R,Color_G,Color_B,Color_A,Category_CodingScheme\n"
    palette = parse_label_map(header + "1,liver,185,102,83,255,SCT\n5,mass,185,102,83,255,\n")
    assert palette.classes == (
        LabelClass(1, "liver", (185, 102, 83), (1,)),
        LabelClass(5, "mass", (185, 102, 83), (5,)),
    )


def test_datumaros_keys_give_the_index_and_the_color():
    colors = [[0, 0, 0], [9, 0, 0], [0, 9, 0]]
    palette = parse_label_map(json.dumps({"label_map": {"2": "b", "0": "a"}, "segmentation_colors": colors}))
    assert (names(palette), palette.mapping) == ({0: "a", 2: "b"}, {(0, 0, 0): 0, (0, 9, 0): 2})
    assert names(parse_label_map('{"label_map": {"5": "b", "2": "a"}}')) == {2: "a", 5: "b"}


def test_superviselys_machine_colors_are_indices():
    palette = parse_label_map('{"lemon": [2, 2, 2], "kiwi": [1, 1, 1]}')
    assert names(palette) == {0: "background", 1: "kiwi", 2: "lemon"}
    mask = stripes([(2, 2, 2), (0, 0, 0), (1, 1, 1)])
    assert (to_indices(palette, mask) == mask[..., 0]).all()


def test_nnunets_ignore_label_is_no_class():
    palette = parse_label_map('{"labels": {"background": 0, "tumor": 1, "ignore": 2}}')
    assert (palette.class_count, palette.mapping) == (2, {0: 0, 1: 1, 2: 255})


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("__ignore__\n_background_\ncat", "Line 1 ('__ignore__')"),
        ("Classes\nroad\ncar", "Line 1 ('Classes')"),
        ("road\n# bus\ncar", "Line 2 ('# bus')"),
        ("road\ncar\n\nbus", "Line 3 (empty)"),
        ("#1 crack\nroad\ncar", "Line 1 ('#1 crack')"),
        ("road\ncar\n#1 crack", "Line 3 ('#1 crack')"),
        ("background\n1 cat\n2 dog", "Line 1 ('background')"),
        ("Our map\nname,r,g,b\na,1,2,3", "Line 1 ('Our map')"),
        ("water\na,1,2,3\nb,4,5,6", "Line 1 ('water')"),
        ("a,1,2,3\n# b,4,5,6\nc,7,8,9", "Line 2 ('# b,4,5,6')"),
        ("route 66\nhighway 101", "taken for its index"),
        ("0 background\n255 polyp", "'polyp' from 255 to 1"),
        ("0 road\n1 car\n255 void", "'void' (255) are ignored"),
        ("name,r,g,b,id\na,1,2,3,0\nb,4,5,6,1\nc,7,8,9,255", "'c' (255) are ignored"),
        ("{7: 0, 0: 255}", "index 255 are ignored"),
        ('{"labels": {"background": 0, "ignore": 1}}', "'ignore' (1) are ignored"),
        ('{"kiwi": [1, 1, 1]}', "'background' is added"),
        ('{"classes": [{"title": "a", "id": 912, "color": "#C80000"}]}', "numbered from 0"),
    ],
)
def test_what_is_skipped_renumbered_or_ignored_is_said(text, told):
    (note,) = parse_label_map(text).notes
    assert told in note


@pytest.mark.parametrize(
    "text", ["# label:color_rgb:parts:actions\na:1,2,3::\n\n", "# ours\nname,r,g,b\na,1,2,3", "0 a\n# b\n\n2 c"]
)
def test_an_ordinary_map_has_no_notes(text):
    assert parse_label_map(text).notes == ()


def test_a_missing_first_name_is_reported_as_a_name():
    with pytest.raises(InspectorError, match="Entry 1 needs a name"):
        parse_label_map('{"0": null, "1": "road", "2": "sky"}')


WORDS = {
    "gbk": "背景 道路 建筑 植被 狗 人 汽车 水体 天空 裂缝 农田",
    "euc_kr": "배경 도로 자동차 하늘",
    "cp1251": "фон дорога машина небо вода",
    "cp1252": "forêt vélo Straße Gebäude árbol vegetação Öl œuf été Fußgänger",
}


@pytest.mark.parametrize("encoding", WORDS)
def test_names_are_right_or_the_file_is_refused(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")
    rng, path = random.Random(0), tmp_path / "classes.txt"
    for _ in range(100):
        listed = rng.sample(WORDS[encoding].split(), rng.randint(1, 4)) + ["background", "car"][: rng.randint(0, 2)]
        line = rng.choice(["{n}\n", "{i} {n}\n", "{n},{i},20,30\n", "{n}:1,2,{i}::\n"])
        text = "".join(line.format(i=index, n=name) for index, name in enumerate(listed))
        for saved_as in ("utf-8", "utf-16", encoding):
            path.write_text(text, saved_as)
            if saved_as in ("utf-8", "utf-16", "cp1252"):
                palette = Palette.load(path)
                assert (names(palette), bool(palette.notes)) == (dict(enumerate(listed)), saved_as == "cp1252")
            else:
                with pytest.raises(InspectorError, match=r"classes\.txt.*Save it as UTF-8"):
                    Palette.load(path)


def test_the_computers_own_code_page_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp936")
    (tmp_path / "classes.txt").write_text("背景\n道路\n建筑\n", "gbk")
    assert names(Palette.load(tmp_path / "classes.txt")) == {0: "背景", 1: "道路", 2: "建筑"}
