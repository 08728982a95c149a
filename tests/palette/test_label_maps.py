import contextlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import inspector
from inspector import DataError, InspectorError, LabelClass, Palette
from inspector.palette import choose_palette, model
from inspector.palette.conversion import to_indices
from inspector.palette.formats import WRITABLE, format_for, parse_label_map
from inspector.palette.model import SharedColor
from tests.files import BLACK, BLUE, GREEN, RED, indexed, stripes, write_pairs

READ_BACK = [name for name in WRITABLE if name != "python"]
LABELMAP = "background:0,0,0::\ncar:200,0,0::\nsky:0,0,200::\n"
COLOR_MAPS = [
    "# label:color_rgb:parts:actions\nforêt:200,0,0::\nsky:0,0,200::\n",
    "My classes\n\nName;B;G;R;Note\n forêt ;0;0;200;x\n;;;;\nsky;200;0;0\n",
    "sep=;\nID;Class;Colour\n1;sky;#0000C8\n0;forêt;200,0,0\n",
    "forêt\t200\t0\t0\nsky\t0\t0\t200\n",
    "Colors\nforêt,200,0,0\nsky,0,0,200\n",
    "forêt 200 0 0\nsky  0 0 200\n",
    "name r g b\nforêt 200 0 0\nsky 0 0 200\n",
    '# label:color_rgb:parts:actions\n"forêt:200","0","0::"\n"sky:0","0","200::"\n',
    '"# label:color_rgb:parts:actions"\n"forêt:200,0,0::"\n"sky:0,0,200::"\n',
    "forêt:200;0;0::\nsky:0;0;200::",
    '```json\n// ours\n{"forêt": "#c80000", "sky": "#0000c8"}\n```',
    "200 0 0\tforêt\ta remark\n0 0 200\tsky",
    "200 0 0\t\tforêt\n0 0 200 sky",
    '{"classes": [{"title": "forêt", "id": 912, "color": "#C80000"}, {"title": "sky", "id": 7, "color": "#0000c8"}]}',
    '{"label_map": {"1": "sky", "0": "forêt"}, "segmentation_colors": [[200, 0, 0], [0, 0, 200]]}',
    '[{"id": 1, "name": "sky", "color": [0, 0, 200]}, {"id": 0, "name": "forêt", "color": [200, 0, 0]}]',
    "  COLORS = {\n    'forêt': (200, 0, 0),  # trees\n    'sky': (0, 0, 200),\n  }",
    "import numpy as np\nCLASSES = ('forêt', 'sky')\nPALETTE = np.array([[200, 0, 0], [0, 0, 200]], dtype=np.uint8)",
    "METAINFO = dict(classes=('forêt', 'sky'), palette=[[200, 0, 0], [0, 0, 200]])",
    '0 200 0 0 1.00 1 1 "forêt"\n1 0 0 200 1 1 1 "sky"',
    "# Color table\n0 forêt 200 0 0 255\n1 sky 0 0 200 255",
]


def labels(palette):
    return [(label.index, label.name) for label in palette.classes]


def indices(palette, mask):
    return list(dict.fromkeys(to_indices(palette, mask)[0].tolist()))


def choice_for(root, mask, files):
    write_pairs(root, {"a": mask})
    for name, text in files.items():
        (root / name).write_text(text)
    return inspector.scan(root).facts.choose_palette()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", COLOR_MAPS)
def test_files_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "map").write_text(text, encoding, newline="\r\n")
    palette = Palette.load(tmp_path / "map")
    assert labels(palette) == [(0, "forêt"), (1, "sky")]
    assert indices(palette, stripes([BLUE, RED])) == [1, 0]


@pytest.mark.parametrize(
    ("text", "mapping"),
    [
        ("[(200, 0, 0), (0, 0, 200)]", {RED: 0, BLUE: 1}),
        ("{(200, 0, 0): 1, (0, 0, 200): 1, (0, 0, 0): 255}", {RED: 1, BLUE: 1, BLACK: 255}),
        ("{7: 0, 8: 1, 0: 255}", {7: 0, 8: 1, 0: 255}),
        ('{"id2label": {"2": "a", "0": "b"}}', {0: 0, 2: 2}),
        ("name,r,g,b,index\na,200,0,0,254\nignore,0,0,0,255", {RED: 254, BLACK: 255}),
        ("1: road\n2: car", {1: 1, 2: 2}),
        ("Pixel Value, Class\n0, background\n255, polyp", {0: 0, 255: 1}),
        ("__ignore__\n_background_\ncat, wild", {0: 0, 1: 1}),
    ],
)
def test_values(text, mapping):
    assert parse_label_map(text).mapping == mapping


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no classes"),
        ("name,r,g,b\na,1,2,3\nb,1,2,300", "Line 3.*0 to 255"),
        ("name,r,g\na,1,2", "line 1 has no column b"),
        ("a:1,2::\nb:1,2,3::\nc:4,5,6::", "Line 1"),
        ("1 2 a\n1 2 3 b\n4 5 6 c", "Line 1.*r g b name"),
        ("a,1,2,3,4\nb,5,6,7,8", "Line 1.*header"),
        ("a:0,1E+02,0::\nb:x::", "Line 1"),
        ("a 1 2 3 255\nb 5 6 7 255", "Line 1"),
        ("a 1 2\nb 5 6 7\nc 8 9 9", "Line 1.*name r g b"),
        ("name b g r\na 1 2 3\nb 5 6 7", "Line 1"),
        ("label\nbottle\ncap", "Line 1.*title or a class"),
        ("other classes\nroad\ncar", "Line 1.*title or a class"),
        ("Drone survey\n\nroad\ncar", "Line 1.*title or a class"),
        ("id,name\n1,a\n1,b", "Line 3 repeats"),
        ('{"0": "a",\n"1" "b"}', "Line 2"),
        ('{"0": "a", "0": "b"}', "more than once"),
        ("[open('x', 'w')]", "never run"),
        pytest.param("x" * (10 * 2**20 + 1), "10 MB", id="large"),
        pytest.param("a\n" * 65536, "65,535", id="many"),
        pytest.param("[" * 100_000, "JSON", id="deep"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, text, cause):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(InspectorError, match=rf"bad\.txt.*{cause}"):
        Palette.load(tmp_path / "bad.txt")


@pytest.mark.parametrize(
    "title", ["Classes", "class_name", "My label list", "Drones:", "Drones\n======", "KITTI labels\n"]
)
def test_a_title_above_names_is_no_class(title):
    assert labels(parse_label_map(f"{title}\nroad\ntraffic light\n")) == [(0, "road"), (1, "traffic light")]


@pytest.mark.parametrize("first", ["background\n", "class 0", "title", "price label", '"cat, wild"'])
def test_a_first_class_is_no_title(first):
    assert labels(parse_label_map(f"{first}\nroad\ncar\n")) == [(0, first.strip('"\n')), (1, "road"), (2, "car")]


def test_damaged_text_gives_a_palette_or_a_message():
    rng = random.Random(0)
    pieces = [*"\n\r\t\0,;:\"'#[]{}()-.=09é²", "", "", "null", "1e999", "255", "[]", "{}", "True", "99999999999"]
    palette = Palette.of([LabelClass(0, "a", RED, (1, GREEN))], [BLACK])
    samples = COLOR_MAPS + [WRITABLE[name].write(palette)[0] for name in WRITABLE]
    for _ in range(5000):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 3, 9]) :]
        with contextlib.suppress(InspectorError):
            assert isinstance(parse_label_map(text), model.Palette)


@pytest.mark.parametrize(
    ("mask", "expected"),
    [
        pytest.param(stripes([BLUE, RED, (224, 224, 192)]), [2, 1, 255], id="colors"),
        pytest.param(stripes([2, 1, 255]), [2, 1, 255], id="indices"),
        pytest.param(indexed(stripes([2, 1]), [BLACK, GREEN, (9, 8, 7)]), [2, 1], id="indices in other colors"),
        pytest.param(indexed(stripes([0, 1]), [BLUE, RED]), [2, 1], id="colors under other indices"),
    ],
)
def test_a_color_map_fits_itself_to_the_masks(mask, expected):
    assert indices(parse_label_map(LABELMAP), mask) == expected


def test_nothing_is_mapped_by_accident():
    with pytest.raises(DataError, match="no class"):
        to_indices(parse_label_map(LABELMAP), indexed(stripes([1, 2]), [BLACK, BLUE, GREEN]))
    with pytest.raises(DataError, match="255"):
        to_indices(parse_label_map("background\npolyp"), stripes([0, 255]))
    palette = parse_label_map("200 0 0 car\n0 0 0 void")
    assert (indices(palette, stripes([BLACK])), indices(palette, stripes([0]))) == ([1], [0])


def test_the_first_class_keeps_a_shared_color():
    palette = parse_label_map("a:200,0,0::\nb:200,0,0::")
    assert [label.values for label in palette.classes] == [(RED,), ()]
    assert palette.shared_colors == (SharedColor(RED, "a", "b"),)


COLORS = st.tuples(*[st.integers(0, 255)] * 3)
NAMES = st.from_regex(r"[a-zé道][a-z_ ]{0,8}[a-z]", fullmatch=True)


@st.composite
def palettes(draw, names=NAMES):
    wide = st.tuples(*[st.integers(0, 65535)] * 3) | st.tuples(*[st.integers(0, 255)] * 4)
    stored = draw(st.lists(COLORS | wide | st.integers(-5, 70000), unique=True, max_size=10))
    numbers = draw(st.lists(st.integers(0, 6) | st.integers(254, 257), unique=True, min_size=1, max_size=5))
    owners = {value: draw(st.sampled_from([*numbers, None])) for value in stored}
    classes = [LabelClass(n, draw(names), draw(COLORS), tuple(v for v in stored if owners[v] == n)) for n in numbers]
    return Palette.of(classes, (value for value in stored if owners[value] is None))


@pytest.mark.parametrize("format", ["json", "csv"])
@given(palettes())
def test_our_formats_hold_everything(tmp_path, format, palette):
    assert palette.save(tmp_path / "map", format) == []
    assert Palette.load(tmp_path / "map") == palette


@pytest.mark.parametrize("format", READ_BACK)
@given(st.lists(st.tuples(NAMES, COLORS), min_size=1, max_size=6, unique_by=lambda row: row[1]))
def test_plain_palettes_round_trip(tmp_path, format, rows):
    by_color = format not in ("names", "id2label", "roboflow")
    palette = Palette.of(LabelClass(n, name, rgb, (rgb if by_color else n,)) for n, (name, rgb) in enumerate(rows))
    assert palette.save(tmp_path / "map", format) == []
    loaded = Palette.load(tmp_path / "map")
    assert (labels(loaded), loaded.mapping) == (labels(palette), palette.mapping)


@pytest.mark.parametrize("format", READ_BACK)
@given(palettes(st.text(max_size=6)))
def test_no_label_changes_silently(tmp_path, format, palette):
    if not palette.save(tmp_path / "map", format):
        assert labels(Palette.load(tmp_path / "map")) == labels(palette)


@pytest.mark.parametrize("format", READ_BACK)
def test_names_stay_text(tmp_path, format):
    names = ["=1+1", 'say "hi"', "a, b; c", "<b>道路</b>", "it's", "7"]
    palette = Palette.of(LabelClass(n, name, (n, 0, 9), (n,)) for n, name in enumerate(names))
    assert palette.save(tmp_path / "map", format) == []
    assert labels(Palette.load(tmp_path / "map")) == labels(palette)


def test_losses_are_told_and_indices_kept(tmp_path):
    palette = Palette.of([LabelClass(0, "a:b", RED, (RED, GREEN)), LabelClass(2, "c", BLUE, (BLUE,))], [BLACK])
    told = " ".join(palette.save(tmp_path / "labelmap.txt"))
    assert all(part in told for part in ("gaps at 1", "'a:b' as 'a_b'", "0,200,0 of", "ignored"))
    assert Palette.load(tmp_path / "labelmap.txt").mapping[BLUE] == 2


def test_the_file_name_picks_the_format():
    names = {"_classes.csv": "roboflow", "my_classes.csv": "csv", "ID2LABEL.json": "id2label", "p": "json"}
    names |= {"dataset_meta.json": "datumaro", "class_names.txt": "names", "label_colors.txt": "label-colors"}
    assert {name: format_for(name).name for name in names} == names


def test_a_label_map_with_the_dataset_is_the_default(tmp_path):
    files = {"labelmap.txt": LABELMAP, "README.txt": "a\nb\nc", "labels.txt": "a.png\nb.png\nc.png"}
    choice = choice_for(tmp_path, stripes([0, 2, 255]), files)
    assert (choice.palette.mapping, choice.palette.classes[2].name) == ({0: 0, 1: 1, 2: 2, 255: 255}, "sky")
    assert not choice.warnings


@pytest.mark.parametrize("mask", [stripes([BLACK, BLACK, BLACK, GREEN]), stripes([0, 0, 0, 255])])
def test_covering_the_background_is_no_fit(tmp_path, mask):
    choice = choice_for(tmp_path, mask, {"labelmap.txt": LABELMAP})
    assert (choice.label_map.fits, choice.label_map.fits_swapped, len(choice.palette.classes)) == (False, False, 2)
    assert "labelmap.txt" in choice.warnings[0]


def test_swapped_red_and_blue_are_noticed(tmp_path):
    choice = choice_for(tmp_path, stripes([BLACK, BLUE]), {"labelmap.txt": "background:0,0,0::\ncar:200,0,0::"})
    assert not choice.label_map.fits
    assert choice.label_map.swapped.mapping == {BLACK: 0, BLUE: 1}


def test_other_text_files_are_no_label_maps(tmp_path):
    files = {"train.txt": "a\nb", "labels.csv": "id,label\n0,a\n1,a", "config.json": '{"a": 0, "b": 1}'}
    assert choice_for(tmp_path, stripes([0, 1]), files | {"class_notes.txt": "Hello\nthere"}).label_map is None


def test_an_exports_palette_outranks_its_mapping(tmp_path):
    swap = Palette.of([LabelClass(0, "a", RED, (1,)), LabelClass(1, "b", BLUE, (0,))])
    inspector.export(write_pairs(tmp_path / "in", {"a": stripes([0, 1])}), tmp_path / "out", palette=swap)
    scan = inspector.scan(tmp_path / "out").facts
    assert choose_palette(scan.census, None, scan.dataset.texts).palette.mapping.items() >= {(0, 0), (1, 1)}
