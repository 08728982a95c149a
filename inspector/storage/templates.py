"""This module fills the templates in `resources/templates`."""

from inspector.storage import resource


def render(name: str, **context: object) -> str:
    """Fills a template. HTML templates escape everything, and code templates quote text with the `repr` filter."""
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
    return environment.get_template(name).render(context)
