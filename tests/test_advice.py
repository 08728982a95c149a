"""The command line and the API name flags in their advice. The window names its own controls, or nothing."""

import ast
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import inspector
from inspector.basics.errors import InspectorError, UnreadableFile
from inspector.findings import RULES
from inspector.gui.kit.messages import for_window
from tests.files import BLUE, RED, cli, photo, save, stripes, write_pairs

FLAG = re.compile(r"(?<![\w-])--[a-z]{2}")
SOURCE = Path(inspector.__file__).parent
FOR_A_TERMINAL = (
    "cli/",
    "installation/",  # These are the flags of pip and conda.
    "explaining/",  # Its fixes are commands to run, in the window too.
    "api/",
    "exporting/request.py",  # The window has no way to ask for these options.
    "batches/codegen/__init__.py",  # This is a comment in generated code.
)


def error_of(call, *arguments, **options):
    with pytest.raises(InspectorError) as caught:
        call(*arguments, **options)
    return caught.value


def finding_of(result, code):
    return next(finding for finding in result.findings if finding.code == code)


@pytest.fixture
def fractions(tmp_path):
    """The last of eight masks holds fractions."""
    root = write_pairs(tmp_path / "data", {name: stripes([0, 1]) for name in "abcdefgh"})
    (root / "masks/h.png").unlink()
    save(root / "masks/h.tif", stripes([0, 0.5], dtype=np.float32))
    return root


def test_an_error_names_the_flag_or_the_control(tmp_path):
    (tmp_path / "frame.yuv").write_bytes(bytes(96))
    error = error_of(inspector.open, tmp_path)
    assert str(error).endswith("give height x width with --yuv-size.")
    assert for_window(error).endswith("give height x width under YUV.")
    assert cli("scan", tmp_path)[1]["error"] == str(error)


def test_a_refusal_leaves_out_the_flag_of_a_button(colors, tmp_path):
    inspector.export(colors, tmp_path / "out")
    error = error_of(inspector.export, colors, tmp_path / "out")
    assert str(error).endswith("Replace it (--overwrite), or choose another folder.")
    assert for_window(error).endswith("Replace it, or choose another folder.")


def test_a_verdict_names_the_flag_or_the_control(colors, tmp_path):
    verdict = inspector.export(colors, tmp_path / "out").verdict
    assert "Give them one with --size, or resize" in verdict
    assert "Give them one under Size, or resize" in for_window(verdict)


def test_the_cause_of_an_unreadable_file_keeps_its_advice_wherever_it_is_quoted(fractions, tmp_path):
    for workers in (2, 1):  # The second round finds the other files in the cache.
        simulation = inspector.simulate(fractions, workers=workers)
        messages = [
            finding_of(inspector.check(fractions, workers=workers), "unreadable-file").message,
            finding_of(simulation, "unreadable-file").message,
            simulation.first_failure.error,
            error_of(inspector.export, fractions, tmp_path / "refused"),
            *inspector.export(fractions, tmp_path / f"out{workers}", skip_broken=True).skipped.values(),
        ]
        for message in messages:
            assert "whole numbers; for such targets, add --target-format image" in str(message)
            assert "whole numbers; open such targets as pictures" in for_window(message)
            assert not FLAG.search(for_window(message))


def test_advice_survives_the_way_from_a_worker_process(fractions):
    ((path, cause),) = inspector.scan(fractions).errors.items()
    error = pickle.loads(pickle.dumps(UnreadableFile(path, cause)))
    assert "--target-format image. Replace the file" in str(error)
    assert "as pictures. Replace the file" in for_window(error)


def test_a_fix_from_the_rules_has_both_wordings_in_a_finding_and_in_a_refusal(colors, tmp_path):
    for number in range(5):
        save(colors / "extra" / f"other{number}.png", photo(seed=number))
    fix = finding_of(inspector.check(colors), "unused-picture").fix
    refusal = error_of(inspector.export, colors, tmp_path / "out", strict=True)
    for message in (fix, refusal):
        assert "name their masks (--masks), or save" in str(message)
        assert "name their masks, or save" in for_window(message)
    assert "(--strict)" in str(refusal)
    assert not FLAG.search(for_window(refusal))


def test_a_note_keeps_its_advice_in_a_decision_and_in_assumptions(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}_24x12.yuv").write_bytes(photo(channels=1).tobytes() + bytes([128]) * 144)
    (decision,) = inspector.open(tmp_path).decisions
    for message in (decision.summary, inspector.simulate(tmp_path).assumptions):
        assert "sizes and content (--yuv settles it). Frames" in message
        assert "sizes and content. Frames" in for_window(message)


def test_a_file_name_that_looks_like_a_flag_stays(tmp_path):
    name = "a (--copy)"
    root = write_pairs(tmp_path / "data", {name: stripes([RED, BLUE]), "b": stripes([RED, BLUE])})
    (root / f"masks/{name}.png").write_bytes(b"broken")
    shown = for_window(error_of(inspector.export, root, tmp_path / "out"))
    assert f"{name}.png" in shown
    assert shown.endswith("or skip broken samples.")


def plain_flags(code):
    """Returns the lines whose strings spell a flag anywhere but in a docstring or the text of an `Advice`."""
    nodes = list(ast.walk(ast.parse(code)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)}
    calls = (node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "Advice")
    allowed = docstrings | {inner for call in calls for text in call.args[:1] for inner in ast.walk(text)}
    texts = (node for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return sorted(node.lineno for node in texts if node not in allowed and FLAG.search(node.value))


def test_no_message_that_can_reach_the_window_spells_a_flag_in_plain_text():
    assert plain_flags('f"{x}. Use --size."\nAdvice("--size")\nAdvice("--size", "or --fit")') == [1, 3]
    paths = [
        path for path in SOURCE.rglob("*.py") if not path.relative_to(SOURCE).as_posix().startswith(FOR_A_TERMINAL)
    ]
    assert len(paths) > 100
    assert [f"{path}:{line}" for path in paths for line in plain_flags(path.read_text("utf-8"))] == []
    texts = [text for rule in RULES.values() for text in (rule.title, rule.explanation, rule.fix)]
    assert [text for text in texts if FLAG.search(for_window(text))] == []
