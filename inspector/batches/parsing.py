"""Reads transforms as Python writes them. The text is parsed and never run."""

import ast
import os
import textwrap
from pathlib import Path
from typing import Any

from inspector.batches.pipeline import InvalidStep, Pipeline, Step, type_named
from inspector.errors import reason


def pipeline_from(option: Pipeline | str | os.PathLike[str]) -> Pipeline:
    """A pipeline, its code, or a file that holds its code."""
    if isinstance(option, Pipeline):
        return option
    if not os.path.isfile(option):
        return parse_pipeline(os.fspath(option))
    try:
        return parse_pipeline(Path(option).read_text("utf-8-sig"))
    except (InvalidStep, OSError, UnicodeError) as error:
        raise InvalidStep(f"{option}: {reason(error)}.") from error


def parse_pipeline(text: str) -> Pipeline:
    try:
        statements = ast.parse(textwrap.dedent(text).strip()).body
    except (SyntaxError, ValueError) as error:
        raise InvalidStep(f"The transforms are not Python: {error}. Write them as Resize(224), ToTensor().") from error
    nodes = [statement.value for statement in statements if isinstance(statement, ast.Expr | ast.Assign)]
    return Pipeline(tuple(step for node in nodes for step in _steps(node)))


def parse_value(text: str) -> Any:
    try:
        return _value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError) as error:
        raise InvalidStep(f"{text!r} is not a value. Write a number, or several with commas between them.") from error


def _steps(node: ast.expr) -> list[Step]:
    if isinstance(node, ast.Tuple | ast.List):
        return [step for element in node.elts for step in _steps(element)]
    if not isinstance(node, ast.Call):
        raise InvalidStep(f"Line {node.lineno}: {ast.unparse(node)} is not a step. Write one as in Resize(224).")
    name = ast.unparse(node.func).rpartition(".")[2]
    if name == "Compose" and len(node.args) == 1:
        return _steps(node.args[0])
    try:
        names = [parameter.name for parameter in type_named(name).parameters]
        if len(node.args) > len(names):
            raise InvalidStep(f"{name} takes at most {len(names)} arguments.")
        nodes = dict(zip(names, node.args, strict=False)) | {str(word.arg): word.value for word in node.keywords}
        if name == "Resize" and len(node.args) == 2 and isinstance(_value(node.args[1]), int):
            raise InvalidStep("Resize takes height and width as one pair, as in Resize((224, 224)).")
        return [Step.of(name, {key: _value(value) for key, value in nodes.items()})]
    except InvalidStep as error:
        raise InvalidStep(f"Line {node.lineno}: {error}") from error


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Attribute) and node.attr.isupper():
        return node.attr.lower().replace("_", "-")
    if isinstance(node, ast.Tuple | ast.List):
        return tuple(map(_value, node.elts))
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError) as error:
        raise InvalidStep(f"The value of {ast.unparse(node)} is not known. Write it out.") from error
