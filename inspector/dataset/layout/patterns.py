"""Pairs by name patterns that the user gives, such as `*_img.jpg` and `*_gt.png`."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from inspector.dataset.layout.files import File
from inspector.dataset.layout.words import folded, tokens


def matching(files: Sequence[File], pattern: str) -> list[File]:
    """The files that match, each renamed to what the stars stand for. `?` is any one character.

    A pattern may start with folders, and may leave the extension out.
    """
    wildcards = {"*": "([^/]*)", "?": "[^/]"}
    body = "".join(wildcards.get(character, re.escape(character)) for character in folded(pattern).removesuffix(".*"))
    expression = re.compile(f"(?:^|/){body}$")
    matched = []
    for file in files:
        path = folded(file.path).replace(os.sep, "/")
        if match := expression.search(os.path.splitext(path)[0]) or expression.search(path):
            stem = " ".join(match.groups())
            matched.append(replace(file, stem=stem, tokens=tokens(stem)))
    return matched
