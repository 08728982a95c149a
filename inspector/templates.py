"""Fills the templates in `resources/templates`."""

import re

from inspector.storage import resource


def render(name: str, **context: object) -> str:
    """HTML templates escape everything. Code templates pass users' text through the `repr` filter."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource("templates")),
        autoescape=".html" in name,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["repr"] = repr
    environment.filters["markdown"] = _as_markdown_text
    return environment.get_template(name).render(context)


def _as_markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", re.sub(r"\s", " ", text))
