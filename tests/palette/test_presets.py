import pytest

import inspector
from inspector import Palette
from inspector.cli import run
from inspector.palette import choose_palette, edits
from inspector.palette.presets import presets
from tests.files import BLACK, indexed, stripes, write_pairs

VOID = (224, 224, 192)
FIRST_VOC_COLORS = [BLACK, (128, 0, 0), (0, 128, 0), (128, 128, 0), (0, 0, 128), (128, 0, 128), (128, 128, 128)]
CAMVID = [(128, 64, 128), (0, 0, 192), (128, 128, 128), (128, 0, 0)]
ISPRS = [(255, 255, 255), (0, 0, 255), (0, 255, 255), (0, 255, 0), (255, 255, 0), (255, 0, 0)]


def default_for(root, mask):
    return choose_palette(inspector.scan(write_pairs(root, {"a": mask})).facts.census, None)


def test_class_counts():
    counts = {"cityscapes": 19, "cityscapes-all": 34, "camvid": 32, "camvid-11": 11, "voc": 21, "isprs": 6}
    counts |= {"cityscapes-categories": 7, "cityscapes-categories-19": 7, "ade20k": 150, "coco": 81, "coco-stuff": 171}
    assert {name: Palette.preset(name).class_count for name in presets()} == counts


@pytest.mark.parametrize(
    ("colors", "name"),
    [
        ([*FIRST_VOC_COLORS, VOID], "voc"),
        (FIRST_VOC_COLORS, None),
        ([(128, 0, 0), (128, 128, 0), (128, 128, 128), (64, 0, 128)], None),
        (CAMVID, "camvid"),
        (ISPRS, "isprs"),
        ([(255, 0, 0), (0, 255, 0), (0, 0, 255)], None),
    ],
)
def test_recognition(tmp_path, colors, name):
    assert getattr(default_for(tmp_path, stripes(colors)).suggestion, "name", None) == name


def test_a_palette_file_is_named_by_its_colors(tmp_path):
    palette = default_for(tmp_path, indexed(stripes([0, 1, 2, 3]), CAMVID)).palette
    assert [label.name for label in palette.classes] == ["Road", "Sidewalk", "Sky", "Building"]


@pytest.mark.parametrize(
    ("name", "stored", "expected"),
    [
        ("voc", [(192, 0, 0), VOID], [9, 255]),
        ("voc", [15, 255], [15, 255]),
        ("camvid", [BLACK], [30, 30]),
        ("camvid-11", [(192, 0, 64), BLACK], [3, 255]),
        ("camvid-11", [17, 30], [3, 255]),
        ("camvid-11", [3, 11], [3, 255]),
        ("isprs", [(255, 255, 255)], [0, 0]),
        ("isprs", [(255, 0, 0), BLACK], [5, 255]),
        ("cityscapes-all", [(0, 0, 142), BLACK], [26, 0]),
        ("cityscapes-all", [4, 18], [4, 18]),
        ("cityscapes-categories", [(250, 170, 160), (0, 0, 90)], [0, 6]),
        ("cityscapes-categories-19", [(250, 170, 160), (0, 0, 70)], [255, 6]),
        ("cityscapes-categories", [7, 26], [0, 6]),
        ("cityscapes-categories", [7, 255, 13], [2, 6]),
        ("ade20k", [0, 150], [255, 149]),
        ("ade20k", [0, 0, 0, 1], [255, 0]),
        ("coco", [13, 90], [12, 80]),
        ("coco", [0, 255], [0, 255]),
        ("coco-stuff", [0, 181], [0, 170]),
        ("coco-stuff", [91, 255], [80, 255]),
    ],
)
def test_presets_fit_themselves_to_the_masks(name, stored, expected):
    assert Palette.preset(name).to_indices(stripes(stored))[0, [0, -1]].tolist() == expected


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("ade20k", {1: "wall", 13: "person", 150: "flag"}),
        ("coco", {1: "person", 13: "stop sign", 90: "toothbrush"}),
        ("coco-stuff", {0: "person", 12: "stop sign", 91: "banner", 181: "wood"}),
    ],
)
def test_ids_have_their_sources_names(name, names):
    palette = Palette.preset(name)
    assert {value: palette.by_index[palette.mapping[value]].name for value in names} == names


@pytest.mark.parametrize(
    ("name", "stored", "doubt"),
    [
        ("ade20k", [0, 1, 150], None),
        ("ade20k", [0, 1, 149], "could be class indices"),
        ("ade20k", [0, 1, 149, 255], "lacks: 255"),
        ("ade20k", [(120, 120, 120), (180, 120, 120)], "lacks: 120,120,120"),
        ("coco", [0, 1, 90], None),
        ("coco", [0, 1, 3], None),
        ("coco", [0, 12, 80], "lacks: 12"),
        ("coco", [0, 13, 80], "could be class indices"),
        ("coco-stuff", [0, 181, 255], None),
        ("coco-stuff", [1, 182], "lacks: 182"),
        ("cityscapes-categories", [7, 21, 26], None),
        ("cityscapes-categories", [0, 1, 2, 7], "only small numbers"),
        ("cityscapes-categories", [8, 11, 13], "could be class indices"),
        ("cityscapes", [0, 1, 2, 30], "ignores 100%"),
    ],
)
def test_a_preset_that_may_not_fit_says_so(tmp_path, name, stored, doubt):
    census = inspector.scan(write_pairs(tmp_path, {"a": stripes(stored)})).facts.census
    warnings = choose_palette(census, Palette.preset(name)).warnings
    assert doubt in " ".join(warnings) if doubt else not warnings
    fitted = choose_palette(census, Palette.preset(name)).palette
    assert choose_palette(census, edits.rename(fitted, 1, "mine")).warnings == warnings
    assert not choose_palette(census, edits.swap(fitted, 0, 1)).warnings


DOUBT = "could be class indices"


@pytest.fixture
def small_numbers(tmp_path):
    return write_pairs(tmp_path / "data", {"a": stripes([1, 2, 3]), "b": stripes([1, 2, 4])})


@pytest.mark.parametrize(
    "write",
    [
        lambda data, project: inspector.fix(data, project, palette="ade20k"),
        lambda data, project: inspector.mark(data, project, "a", review=True, palette="ade20k"),
    ],
)
def test_a_project_keeps_the_doubts_about_its_preset(small_numbers, tmp_path, write):
    with pytest.warns(UserWarning, match=DOUBT):
        write(small_numbers, project := tmp_path / "work.inspector")
    for result in (inspector.scan(project), inspector.check(project)):
        assert DOUBT in result.to_json()["palette_warnings"][0]
    assert DOUBT in " ".join(inspector.export(project, tmp_path / "out", dry_run=True).to_json()["notes"])
    with pytest.warns(UserWarning, match=DOUBT):
        inspector.find(project)


@pytest.mark.parametrize("words", [["fix", "--exclude", "a"], ["mark", "a", "--review"]])
def test_a_command_that_writes_a_project_scans_once_and_warns_once(small_numbers, tmp_path, monkeypatch, capsys, words):
    scans, scan = [], inspector.api.samples.scan_dataset
    for module in (inspector.api.samples, inspector.api.checking):
        monkeypatch.setattr(
            module, "scan_dataset", lambda *args, **more: scans.append(scan(*args, **more)) or scans[-1]
        )
    project = str(tmp_path / "work.inspector")
    assert run([words[0], str(small_numbers), *words[1:], "-o", project, "--palette", "ade20k"]) == 0
    assert "".join(capsys.readouterr()).count(DOUBT) == 1
    assert [scan.is_decoded for scan in scans] == [False]


def test_only_presets_that_group_name_their_members():
    assert Palette.preset("camvid-11").member_names[(192, 128, 64)] == "Child"
    assert Palette.preset("cityscapes-categories").member_names[27] == "truck"
    grouping = {name for name in presets() if Palette.preset(name).member_names}
    assert grouping == {"camvid-11", "cityscapes-categories", "cityscapes-categories-19"}
