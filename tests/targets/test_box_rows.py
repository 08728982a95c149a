"""Every row of a table is a box, plainly a remark, or a fault with its line."""

import numpy as np
import pytest

import inspector
from tests.targets.samples import SIZE, write_tables

CORNERS = [[8, 4, 24, 20], [24, 8, 32, 20]]
BOXES = ["a,8,4,16,16", "b,24,8,8,12"]


def scanned(root, *lines):
    return inspector.scan(write_tables(root, ["\n".join(lines), "id,x,y,w,h\nc,1,1,2,2"])).facts


@pytest.mark.parametrize("first", ["#1", "# 1", "#ff0000", "#DIV/0!", "#N/A", "#car"])
def test_a_row_may_start_with_a_hash(tmp_path, first):
    scan = scanned(tmp_path, "id,x,y,w,h", *(first + row[1:] for row in BOXES))
    assert scan.tables[0].corners(SIZE).tolist() == CORNERS


@pytest.mark.parametrize("at", range(4))
@pytest.mark.parametrize(
    "remark",
    ["# checked", "#checked", "# by Ann, Bo, Cy, Di, Ed", "# c,1,1,2,2", "Drawn on 2024-01-02,,,,", "Note: ok"],
)
def test_a_remark_is_no_box(tmp_path, remark, at):
    lines = ["id,x,y,w,h", *BOXES]
    table = scanned(tmp_path, *lines[:at], remark, *lines[at:]).tables[0]
    assert (table.header, table.corners(SIZE).tolist()) == (("id", "x", "y", "w", "h"), CORNERS)


@pytest.mark.parametrize("at", range(1, 4))
@pytest.mark.parametrize(
    "row",
    ["car,,,,", "traffic light", "17", ",,4,,", "#ff0000,,,,", "#N/A,#N/A,#N/A,#N/A,#N/A", "car,?,?,?,?", "c;1;1;2;2"],
)
def test_a_row_without_a_box_is_reported_by_its_line(tmp_path, row, at):
    lines = ["id,x,y,w,h", *BOXES]
    assert scanned(tmp_path, *lines[:at], row, *lines[at:]).box_faults == {
        0: [f"line {at + 1} is not four finite numbers"]
    }


def test_a_broken_first_row_is_no_title(tmp_path):
    assert scanned(tmp_path, "a,8,4,,", *BOXES).box_faults == {0: ["line 1 is not four finite numbers"]}


@pytest.mark.parametrize("units", ["px,px,px,px", "[px],[px],[px],[px]", "int,int,float,float", "-,-,-,-"])
def test_units_do_not_replace_the_header(tmp_path, units):
    table = scanned(tmp_path, "h,w,y,x", units, "16,16,4,8", "12,8,8,24").tables[0]
    assert table.corners(SIZE).tolist() == CORNERS


@pytest.mark.parametrize("delimiter", [",", " "])
def test_numpys_header(tmp_path, delimiter):
    root = write_tables(tmp_path, [""])
    np.savetxt(root / "s0.csv", [[16, 16, 4, 8], [12, 8, 8, 24]], delimiter=delimiter, header=delimiter.join("hwyx"))
    assert inspector.scan(root).facts.tables[0].corners(SIZE).tolist() == CORNERS


@pytest.mark.parametrize(("row", "count"), [("Total,32,12,24,28", 2), ("total,1,1,9,9", 3)])
def test_a_total_is_told_from_a_class_of_that_name(tmp_path, row, count):
    assert scanned(tmp_path, "id,x,y,w,h", *BOXES, row).tables[0].count == count


@pytest.mark.parametrize(
    ("cell", "other", "is_clear"), [("1,100", "8", False), ("1.100", "8,5", False), ("1,100", "8,5", True)]
)
def test_thousands_are_not_taken_for_a_fraction(tmp_path, cell, other, is_clear):
    (target, _) = scanned(tmp_path, "x;y;w;h", f"{cell};{other};4;4").annotations
    if is_clear:
        assert target.table.numbers.tolist() == [[1.1, 8.5, 4, 4]]
    else:
        assert f"{cell} on line 2" in target.error
