"""Tables of boxes as people save them."""

import numpy as np
import pytest

import inspector
from tests.files import cli, photo
from tests.targets.samples import SIZE, blocks, findings, script, write_tables

CORNERS = [[8, 4, 24, 20], [24, 8.5, 32, 20.5]]
SAVED = {
    "plain": "x,y,w,h\n8,4,16,16\n24,8.5,8,12\n",
    "no header": "8,4,16,16\n24,8.5,8,12",
    "spaces": "8 4 16 16\n24  8.5 8 12\n",
    "german": "\ufeffBlöcke;;;\r\n;;;\r\nX;Y;Width;Height\r\n8;4;16;16\r\n24;8,5;8;12\r\n;;;\r\n",
    "corners": "width,height,class,xmin,ymin,xmax,ymax\n64,48,a;b;c,8,4,24,20\n64,48,d;e,24,8.5,32,20.5\n",
    "pandas": ",h,w,y,x,keep\n0,16,16,4,8,True\n1,12,8,8.5,24,NaN\n",
    "unnamed": ",0,1,2,3\n0,8,4,16,16\n1,24,8.5,8,12\n",
    "unnamed without index": "0,1,2,3\n8,4,16,16\n24,8.5,8,12\n",
    "centers": "cx\tcy\tw\th\n16\t12\t16\t16\n28\t14.5\t8\t12\n",
}


def corners(root, size=SIZE, **options):
    return [
        table.corners(size).tolist() for table in inspector.scan(inspector.open(root, **options)).facts.tables.values()
    ]


@pytest.mark.parametrize("kind", SAVED)
def test_the_product_and_its_code_read_the_same_boxes(tmp_path, kind):
    root = write_tables(tmp_path / "data", [SAVED[kind]] * 2)
    assert corners(root) == [CORNERS] * 2
    names = script(root)
    rows = names["Samples"]()[0][1]
    assert (names["corners_of"](rows).tolist(), bool(rows.isfinite().all())) == (CORNERS, True)


@pytest.mark.parametrize(
    "row",
    [
        "{x},{y},{w},{h},{flag},37",
        "{x},{y},{w},{h},{kind}",
        "{flag},{x},{y},{w},{h}",
        "{kind},{x},{y},{w},{h},{flag}",
        "{id},{x},{y},{w},{h},{flag}",
        "{frame},{x},{y},{w},{h}",
        "{id},{flag},{x},{y},{w},{h}",
        "car,{x},{y},{x2},{y2},0.9",
        "{kind},{x},{y},{x2},{y2}",
        "{x},{y},{x2},{y2},{kind}",
        "{kind} {cx} {cy} {rw} {rh}",
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_without_a_header_the_box_is_told_from_ids_and_flags(tmp_path, row, seed):
    random, tables, truth = np.random.default_rng(seed), [], []
    for frame in range(4):
        boxes = [(*random.integers(1, 150, 2), *random.choice([8, 16, 32, 64], 2)) for _ in range(frame + 2)]
        truth += [[x, y, x + w, y + h] for x, y, w, h in boxes]
        shapes = (
            {"x": x, "y": y, "w": w, "h": h, "x2": x + w, "y2": y + h, "rw": w / 320, "rh": h / 240}
            | {"cx": (x + w / 2) / 320, "cy": (y + h / 2) / 240, "flag": random.integers(2)}
            for x, y, w, h in boxes
        )
        lines = (row.format(id=at, frame=40 + frame, kind=random.integers(1, 5), **s) for at, s in enumerate(shapes))
        tables.append("\n".join(lines))
    root = write_tables(tmp_path, tables, photo((240, 320)))
    assert np.allclose(np.vstack(corners(root, (240, 320))), truth)
    assert "guess" in " ".join(inspector.open(root).notes)


def test_columns_can_be_chosen(tmp_path):
    root = write_tables(tmp_path, ["d,c,b,a\n16,16,4,8\n12,8,8.5,24"])
    assert corners(root, box_columns="x=a,y=b,w=c,h=1") == [CORNERS]
    assert "d, c, b" in cli("scan", root, "--box-columns", "x=q,y=b,w=c,h=d")[1]["error"]


def test_among_shares_of_the_sides_a_box_of_ones_is_the_whole_image(tmp_path):
    root = write_tables(tmp_path, ["x,y,w,h\n0.5,0.5,0.25,0.25", "x,y,w,h\n0,0,1,1"])
    assert corners(root) == [[[32, 24, 48, 36]], [[0, 0, 64, 48]]]


@pytest.mark.parametrize("folder", ["", "../tables"])
def test_a_missing_table_is_reported_and_an_empty_one_has_no_boxes(tmp_path, folder):
    root = write_tables(tmp_path / "data", [blocks(2), "", "x,y,w,h\n", None], folder=folder)
    options = ["--boxes", root / folder] * bool(folder)
    assert findings(cli("check", root, *options)[1])["missing-mask"]["files"] == [str(root / "s3.png")]
    assert cli("scan", root, *options)[1]["boxes"] == 2
    result = cli("simulate", root, *options, "--collate", "list")[1]
    assert result["first_batch"]["boxes"] == [[2, 4], [0, 4], [0, 4]]


def test_a_folder_without_tables_is_an_error(tmp_path):
    root = write_tables(tmp_path / "data", [None], folder="../tables")
    status, result = cli("scan", root, "--boxes", tmp_path / "tables")
    assert (status, "--boxes" in result["error"]) == (2, True)


@pytest.mark.parametrize(
    ("row", "fault"),
    [("9,9,5,20", "inverted"), ("0,0,0,0", "empty"), ("1,1,nan,9", "finite"), ("1,1,65,9", "outside")],
)
def test_a_bad_box_is_named_by_its_line_and_never_reaches_roi_align(tmp_path, row, fault):
    root = write_tables(tmp_path, [f"x1,y1,x2,y2\n0,0,64,48\n{last}" for last in ("1,1,2,2", row)])
    for command in (["check"], ["simulate", "--collate", "rois"]):
        status, result = cli(*command, root)
        finding = findings(result)["bad-box"]
        assert (status, finding["files"]) == (1, [str(root / "s1.csv")])
        assert "line 3" in finding["message"]
        assert fault in finding["message"]
    assert result["first_failure"]["code"] == "bad-box"
