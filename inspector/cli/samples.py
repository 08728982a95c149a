"""These commands find samples, and mark them in a project."""

from typing import Any

import click

from inspector import api
from inspector.api.options import Filters
from inspector.basics.wording import counted
from inspector.cli.help import Command
from inspector.cli.options import Function, Request, as_json, shared
from inspector.cli.output import command, emit, palette_warnings, say
from inspector.storage import absolute

_FILTERS = (
    click.option("--has", multiple=True, metavar="CLASS", help="With this class, by name or index, or this member."),
    click.option("--lacks", multiple=True, metavar="CLASS", help="Without this class."),
    click.option("--split", multiple=True, metavar="NAME", help="In this split."),
    click.option("--tag", multiple=True, metavar="TAG", help="With this tag."),
    click.option("--without-tag", multiple=True, metavar="TAG", help="Without this tag."),
    click.option("--finding", multiple=True, metavar="CODE", help="With this finding of `check`."),
    click.option("--size", multiple=True, metavar="HxW", help="Of this height x width."),
    click.option("--reviewed/--unreviewed", default=None, help="Marked as reviewed, or not."),
    click.option("--excluded/--included", default=None, help="Excluded, or not. Default: both."),
    click.option("--corrected/--uncorrected", default=None, help="With a corrected mask, or without."),
    click.option("--text", metavar="TEXT", help="With this in the name or the note."),
)
_FILTER_NAMES = Filters.__annotations__.keys() - {"most", "least", "similar_to"}


def _filters(function: Function) -> Function:
    for option in reversed(_FILTERS):
        option(function)
    return function


@click.command(cls=Command)
@click.argument("path")
@_filters
@click.option("--most", metavar="CLASS", help="Sort by this class's share, the largest first.")
@click.option("--least", metavar="CLASS", help="Sort by this class's share, the smallest first.")
@click.option("--similar-to", metavar="FILE", help="Sort by likeness to this sample's image, the nearest first.")
@as_json
@shared
def find(request: Request, as_json: bool, **options: Any) -> int:
    """List the samples that meet all filters, one image a line."""
    with palette_warnings():
        samples = request.call(api.find, request.open(), palette=request.palette, **options)
    if as_json:
        emit({"samples": [sample.to_json() for sample in samples]})
        return 0
    for sample in samples:
        say(sample.image)
    if samples and samples[0].similar_by == "sketch":
        say("Only small sketches were compared. To compare the images' content, run `review` with a model.", err=True)
    say(f"Found {counted(len(samples), 'sample')}.", err=True)
    return 0


@click.command(cls=Command)
@click.argument("path")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--output", "-o", metavar="FILE", help="The project file to write. Default: PATH, if it is one.")
@click.option("--add-tag", multiple=True, metavar="TAG", help="Give the samples this tag.")
@click.option("--remove-tag", multiple=True, metavar="TAG", help="Take this tag off them.")
@click.option("--note", metavar="TEXT", help="Replace their note. An empty text removes it.")
@click.option("--review/--unreview", default=None, help="Mark them as reviewed, or take that back.")
@click.option("--exclude/--include", default=None, help="Leave them out, or take them back in.")
@click.option("--move-to", metavar="train|val|test|own", help="Move them to a split, or back to their own.")
@_filters
@as_json
@shared
def mark(request: Request, files: tuple[str, ...], output: str | None, as_json: bool, **options: Any) -> int:
    """Tag, exclude or move samples, in a project.

    The samples are the FILEs, or those that meet the filters.
    """
    dataset = request.open()
    filters = {name: value for name in _FILTER_NAMES if (value := options.pop(name)) not in (None, (), "")}
    if bool(files) == bool(filters):
        raise click.UsageError("Name the samples either as files, or with filters such as --lacks road.")
    if not (output := output or dataset.project):
        raise click.UsageError("Marks are kept in a project. Name one with -o, as in -o work.inspector.")
    with palette_warnings():
        samples = files or request.call(api.find, dataset, palette=request.palette, **filters)
        count = request.call(api.mark, dataset, output, samples, palette=request.palette, **options)
    if as_json:
        emit({"out": absolute(output), "samples": count})
    else:
        say(f"Marked {counted(count, 'sample')} in {absolute(output)}\nNext: {command('export', output, 'exported')}")
    return 0
