"""Every code has a fault that raises it and a near miss that must not. Each starts from a clean dataset."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import inspector
from inspector import LabelClass, Palette
from inspector.findings import RULES
from tests.correcting.projects import inspection_of, project_for
from tests.dataset.test_decoding import png
from tests.files import BLACK, BLUE, GREEN, RED, cli, photo, read, save, snapshot, stripes
from tests.findings.cases import CASES, NAMES, SIZE, Data, blurred, shifted


@pytest.fixture
def data(tmp_path):
    return Data(tmp_path / "data")


def severities(source, *arguments):
    return {finding.code: finding.severity for finding in reversed(inspector.check(source, *arguments))}


def test_every_code_has_a_case():
    in_other_files = {"blank-image", "no-data", "empty-class", "pillow-refuses", "pillow-misreads", "unfinished-file"}
    in_other_files |= {"divided-group", "misplaced-mask", "foreign-mask", "inverted-mask"}
    in_other_files |= {"stale-correction", "resized-correction", "lost-correction"}
    on_formats = "".join(path.read_text("utf-8") for path in Path(__file__).parents[1].glob("formats/test_*.py"))
    in_other_files |= {code for code in RULES if f'"{code}"' in on_formats and "check" in RULES[code].commands}
    assert set(CASES) | in_other_files == {code for code, rule in RULES.items() if "check" in rule.commands}


def test_a_clean_dataset_has_no_finding(data):
    status, report = cli("check", data.root)
    assert (status, report["findings"]) == (0, [])


@pytest.mark.parametrize("code", CASES)
def test_the_fault_is_found_with_its_files(data, code):
    CASES[code][0](data)
    (finding,) = (finding for finding in inspector.check(data.root) if finding.code == code)
    assert finding.severity == RULES[code].severity
    assert finding.files or code == "unused-class"


@pytest.mark.parametrize("code", sorted(CASES.keys() - {"skipped-row", "bad-box"}))
def test_a_pixel_painted_as_ignored_hides_no_fault_and_adds_none(data, code, tmp_path):
    CASES[code][0](data)
    work, before = project_for(data.root), severities(data.root)
    context = inspection_of(work).context
    sample, _, facts = [own for own in context.scan if own[2] and not own[2].error][-1]
    where = np.zeros(facts.header.size, bool)
    where[5, 5] = True
    assert inspector.paint(work, sample.image, where, context.choice.palette.ignore_index) == 1
    assert severities(work) == before | ({"conflicting-labels": "warning"} if code == "split-leak" else {})


@pytest.mark.parametrize(
    ("unused", "message"),
    [([GREEN], r"The class .+ is in no mask\."), ([GREEN, (9, 9, 9)], r"2 classes are in no mask: .+\.")],
)
def test_unused_classes_are_named_in_a_sentence(data, unused, message):
    data.label_map(BLACK, RED, BLUE, *unused)
    (finding,) = (finding for finding in inspector.check(data.root) if finding.code == "unused-class")
    assert re.fullmatch(message, str(finding.message))


@pytest.mark.parametrize("code", CASES)
def test_the_near_miss_is_not(data, code):
    CASES[code][1](data)
    assert code not in severities(data.root)


FIXABLE = """unreadable-file non-finite-pixels exif-rotation ambiguous-pair size-mismatch mixed-channels mixed-depths
color-mask binary-255 lossy-mask blended-edges palette-drift alpha-mask empty-mask unmapped-value index-gap unused-class
rare-class duplicate-image conflicting-labels split-leak""".split()  # noqa: SIM905


@pytest.mark.parametrize("code", FIXABLE)
def test_a_fix_lives_in_the_project_and_takes_effect_on_export(data, tmp_path, code):
    CASES[code][0](data)
    before, project = snapshot(data.root), tmp_path / "p.inspector"
    assert cli("fix", data.root, "-o", project, "--code", code)[0] == 0
    assert code not in severities(project)
    if RULES[code].severity != "note":
        assert code in [finding.code for finding in inspector.check(project).fixed]
    inspector.export(project, tmp_path / "out", skip_broken=code in ("duplicate-image", "split-leak"))
    assert code not in severities(tmp_path / "out")
    assert snapshot(data.root) == before


def test_one_cause_gives_one_finding(data):
    CASES["lossy-mask"][0](data)
    assert not {"blended-edges", "unmapped-value"} & severities(data.root).keys()
    assert "unmapped-value" not in severities(
        data.root, Palette.of(LabelClass(i, "", RED, (100 * i,)) for i in range(3))
    )


def test_only_a_given_palette_silences_what_it_solves(data):
    data.label_map(BLACK, RED, BLUE)
    assert cli("check", data.root)[0] == 1
    status, report = cli("check", data.root, "--palette", data.root / "class_dict.csv")
    assert (status, [finding["code"] for finding in report["fixed_on_export"]]) == (0, ["color-mask"])


@pytest.mark.parametrize(("size", "word"), [((64, 48), "swapped"), ((24, 32), "scaled"), ((48, 63), "unrelated")])
def test_a_size_mismatch_says_its_kind(data, size, word):
    data.mask("train/b", stripes([0, 1], size))
    assert word in inspector.check(data.root)[0].message


def test_the_minority_is_named(data):
    gray = data.image("train/a", photo(SIZE, 0, 1))
    assert inspector.check(data.root)[0].files == (str(gray),)


@pytest.mark.parametrize(
    ("code", "fault", "severity"),
    [
        ("missing-mask", lambda d: shutil.rmtree(d.root / "masks/val"), "note"),
        ("empty-mask", lambda d: d.mask("train/b", stripes([255], SIZE)), "warning"),
        ("oversized-image", lambda d: d.write("images/train/b.png", png(40_000, 40_000, 8, 0, [b""])), "error"),
        ("split-leak", lambda d: d.image("val/d", shifted(d, "train/a")), "warning"),
        ("split-leak", lambda d: d.write("train.txt", b"a\nb\nc") or d.write("val.txt", b"c\nd"), "error"),
    ],
)
def test_other_severities(data, code, fault, severity):
    fault(data)
    assert severities(data.root)[code] == severity


def test_a_label_map_in_bgr_is_recognized(data):
    data.label_map(BLACK, (10, 20, 250), (0, 90, 200))
    data.masks(np.array([BLACK, (250, 20, 10), (200, 90, 0)], np.uint8).__getitem__)
    (finding,) = (finding for finding in inspector.check(data.root) if finding.code == "label-map-mismatch")
    assert "red and blue swapped" in finding.message


def test_class_folders(tmp_path):
    for seed, name in enumerate(("train/a", "train/b", "train/c", "val/a", "val/c")):
        save(tmp_path / name / "1.png", photo(SIZE, seed, 1 if seed == 0 else 3))
    error, note = inspector.check(tmp_path)
    assert (error.code, error.severity, note.code, note.severity) == (
        "class-missing-in-split",
        "error",
        "mixed-channels",
        "note",
    )
    assert "c is 1 there and 2 elsewhere" in error.message


def test_exclude_and_dismiss_from_the_command_line(data, tmp_path):
    data.masks(lambda labels: labels * 2)
    project = tmp_path / "p.inspector"
    assert (
        cli("fix", data.root, "-o", project, "--exclude", data.path("masks", "train/b"), "--dismiss", "index-gap")[0]
        == 0
    )
    assert severities(project) == {}
    assert json.loads(project.read_text())["corrections"]["excluded"] == ["images/train/b.png"]
    assert cli("fix", data.root, "-o", project)[0] == cli("fix", data.root, "-o", data.root / "p.inspector")[0] == 2


def test_repair_counts_its_changes_and_keeps_exact_pixels(data, tmp_path):
    data.masks(blurred)
    assert "--unmapped repair" in cli("export", data.root, tmp_path / "out")[1]["error"]
    _, export = cli("export", data.root, tmp_path / "out", "--unmapped", "repair")
    assert np.array_equal(read(tmp_path / "out/masks/train/a.png"), stripes([0, 2, 1], SIZE))
    assert export["repaired"] == {str(data.path("masks", name)): 4 * SIZE[0] for name in NAMES}


def test_the_report_is_self_contained_and_escapes_names(data, tmp_path):
    data.masks(lambda labels: labels % 2 * 255)
    palette = Palette.of([LabelClass(0, "<script>x</script>", RED, (0,))])
    inspector.check(data.root, palette, html=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    for expected in ("unmapped-value", 'src="data:image/png', "<svg", "&lt;script&gt;", "masks/train/a.png"):
        assert expected in page
    for unwanted in ("<script", "http", str(tmp_path)):
        assert unwanted not in page
