"""Scripts, notebooks and fragments are read as they are found."""

import json

import pytest

from inspector import InspectorError
from inspector.batches.parsing import parse_pipeline, pipeline_from, read_pipeline, shown_code
from tests.batches.parsing.reading import notes_in, steps_in


def notebook(*cells, output=""):
    code = [{"cell_type": "code", "source": cell.splitlines(True), "outputs": [{"text": output}]} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": ["Compose([Pad(9)])"]}, *code]}, indent=1)


@pytest.mark.parametrize(
    "text",
    [
        "    T.Pad(1),\n    T.Pad(2),\n",
        "T.Pad(1),\n        T.Pad(2),",
        "self.t = T.Compose([T.Pad(1), T.Pad(2)])\n        return self.t\n    def other(self): pass",
        "'train': T.Compose([T.Pad(1), T.Pad(2)]),",
        ">>> T.Compose([\n...     T.Pad(1), T.Pad(2)])",
        "print 'old'\r\nt\N{NO-BREAK SPACE}= T.Compose([T.Pad(1), T.Pad(2)])\r\n",
        "!pip install x \\\n  y\nls = !ls\nif ls:\n    %cd ..\n%time t = T.Compose([T.Pad(1), T.Pad(4\n% 2 + 2)])",
        notebook("%%bash\nfor f in *; do :; done", "%%time\nn = 2", "T.Compose?\nt = T.Compose([T.Pad(1), T.Pad(n)])"),
    ],
)
def test_what_is_copied_from_anywhere_is_read(text):
    assert str(parse_pipeline(text)) == "Pad(1), Pad(2)"


def test_a_notebooks_places_are_its_cells():
    text = notebook("x = 1", "train = Compose([Pad(1)])\nval = Compose([Pad(2)])")
    assert read_pipeline(text).titles == ["train (cell 3, line 1)", "val (cell 3, line 2)"]
    assert steps_in(text, choice="3:2") == "Pad(2)"
    shown = read_pipeline(shown_code(text), choice="val")
    assert shown.titles == read_pipeline(text).titles
    assert shown_code(text).split("\n")[shown.line - 1].startswith("val =")


def test_a_broken_cell_is_skipped_and_noted_where_it_holds_a_pipeline():
    assert notes_in(notebook("x = (", "Compose([Pad(1)])")) == []
    assert notes_in(notebook("train = Compose([", "Compose([Pad(1)])")) == [
        "Cell 2, line 1 is not Python, so that cell is skipped."
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (notebook("Compose([Resiz(1)])", output="x" * 10**6), "Cell 2, line 1: Resiz is not a step"),
        (notebook("x = 1", output="x" * 10**6), "no Compose"),
        (notebook("Compose([Pad(1)])", output="x" * 10**6)[:-9], "The notebook is damaged"),
        ("x = [" + "1, " * 10**4, "Line 1 is not Python"),
        ("x = 1\n" * 10**5, "longer than 500,000 characters"),
    ],
    ids=["typo", "none", "cut", "unclosed", "long"],
)
def test_a_message_names_the_file_and_never_repeats_it(tmp_path, text, message):
    (path := tmp_path / "train.ipynb").write_text(text)
    with pytest.raises(InspectorError, match=f"train.ipynb: .*{message}") as caught:
        pipeline_from(path)
    assert len(str(caught.value)) < len(str(path)) + 200


@pytest.mark.parametrize(
    ("first", "encoding"), [("# é", "utf-8"), ("# é", "utf-8-sig"), ("# coding: cp1252\n# é", "cp1252")]
)
def test_a_script_is_decoded_as_python_decodes_it(tmp_path, first, encoding):
    (path := tmp_path / "train.py").write_text(f"{first}\nCompose([Pad(1)])", encoding)
    assert str(pipeline_from(path)) == "Pad(1)"


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(InspectorError, match=r"train\.py: "):
        pipeline_from(path := tmp_path / "train.py")
    path.touch()
    with pytest.raises(InspectorError, match=r"train\.py holds no code"):
        pipeline_from(path)
    path.write_text("Compose([Pad(1)])", "utf-16")
    with pytest.raises(InspectorError, match=r"train\.py is not UTF-8 text\. Save it as UTF-8"):
        pipeline_from(path)
