"""This module selects files by name patterns that the user gives, such as `*_img.jpg` and `*_gt.png`."""

import os
import re
from collections.abc import Sequence

from inspector.dataset.structure.files import File
from inspector.storage import folded


def matching(files: Sequence[File], pattern: str) -> list[File]:
    """Returns the files that match, each renamed to the text that the stars stand for. `?` is any one character.

    A pattern may start with folders, with either kind of slash, and may leave the extension out.
    """
    wildcards = {"*": "([^/]*)", "?": "[^/]"}
    plain = folded(pattern).replace("\\", "/").removesuffix(".*")
    body = "".join(wildcards.get(character, re.escape(character)) for character in plain)
    expression = re.compile(f"(?:^|/){body}$")
    matched = []
    for file in files:
        path = folded(file.path).replace(os.sep, "/")
        if match := expression.search(os.path.splitext(path)[0]) or expression.search(path):
            stem = " ".join(match.groups())
            matched.append(file.named(stem))
    return matched
