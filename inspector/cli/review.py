"""This command looks for wrong labels."""

from typing import Any

import click

from inspector import api
from inspector.cli.compare import prediction_answers
from inspector.cli.help import Command
from inspector.cli.options import Request, as_json, on_cluster, shared
from inspector.cli.output import emit, say
from inspector.cli.reports import print_questions
from inspector.storage import absolute

_MOST_SAMPLES = 20


@click.command(cls=Command)
@click.argument("path")
@click.option("--predictions", metavar="DIR|NAME", help="Predicted masks or another mask set, as more evidence.")
@click.option(
    "--model",
    metavar="NAME|FOLDER|none",
    help="The default is facebook/dinov2-small, which is downloaded once (88 MB). none tests the borders alone.",
)
@click.option("--html", metavar="FILE", help="Also write one self-contained page, with pictures.")
@prediction_answers
@on_cluster
@as_json
@shared
def review(request: Request, as_json: bool, **options: Any) -> int:
    """Rank the samples by how likely their labels are wrong."""
    dataset = request.open()
    result = request.call(api.review, dataset, palette=request.palette, **options)
    if as_json:
        emit(result.to_json())
        return 0
    names, suspect_samples = {sample.image: sample.name for sample in dataset.samples}, result.suspect_samples
    say(dataset.source.path, bold=True)
    for sample in suspect_samples[:_MOST_SAMPLES]:
        say(f"\n{names[sample.image]} (score {sample.score:.1f})", bold=True)
        for suspect in sample.suspects:
            top, left, bottom, right = suspect.box
            place = f" See rows {top} to {bottom}, columns {left} to {right}." if suspect.area else ""
            say(result.sentence(suspect) + place, prefix="  ")
    if len(suspect_samples) > _MOST_SAMPLES:
        say(f"\nand {len(suspect_samples) - _MOST_SAMPLES:,} more, which --json and --html list", dim=True)
    if result.notes:
        say()
    for note in result.notes:
        say(note, prefix=click.style("note: ", fg="yellow"))
    print_questions(result.account)
    if options["html"]:
        say(f"\nWrote {absolute(options['html'])}")
    say(f"\n{result.summary}.", bold=True)
    return 0
