"""This command holds predictions against the labels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from inspector import api
from inspector.basics.decisions import ABOUT_PREDICTIONS
from inspector.basics.wording import counted
from inspector.cli.help import AnswerOption, Command
from inspector.cli.options import Function, Request, as_json, on_cluster, shared
from inspector.cli.output import emit, say, table
from inspector.cli.reports import print_palette_origin, print_questions
from inspector.labeling.account import Account
from inspector.storage import absolute

if TYPE_CHECKING:
    from inspector.comparing import Comparison

_MOST_CLASSES = 200
_MOST_LINES = 10
_ANSWERS = {
    "prediction-set": ("NAME", "The predictions, where their folder holds several sets of files."),
    "prediction-split": ("train|val|test", "The split that they are for, where names repeat across splits."),
    "prediction-values": ("MEANING", "indices, from-1, stored, colors, bgr, threshold or overlap."),
}


def prediction_answers(function: Function) -> Function:
    for code, (metavar, text) in reversed(_ANSWERS.items()):
        click.option(ABOUT_PREDICTIONS[code].option, cls=AnswerOption, metavar=metavar, help=text)(function)
    return function


@click.command(cls=Command)
@click.argument("path")
@click.option("--predictions", metavar="DIR|NAME", help="A folder of predicted masks, or another mask set.")
@click.option("--html", metavar="FILE", help="Also write one self-contained page.")
@prediction_answers
@on_cluster
@as_json
@shared
def compare(request: Request, as_json: bool, **options: Any) -> int:
    """Hold predicted masks against the labels: IoU and confusion."""
    comparison = request.call(api.compare, request.open(), palette=request.palette, **options)
    if as_json:
        emit(comparison.to_json())
        return 0
    _print_scores(comparison)
    print_palette_origin(comparison.predictions.context.choice)
    for decision in comparison.predictions.decisions:
        if decision.sure:
            say(decision.summary)
    for problem in comparison.warnings:
        say(problem.summary, prefix=click.style(f"{problem.code}: ", fg="yellow"))
    print_questions(Account(comparison.decisions))
    if options["html"]:
        say(f"\nWrote {absolute(options['html'])}")
    say(f"\n{comparison.summary}{comparison.caveat}.", bold=True)
    return 0


def _print_scores(comparison: Comparison) -> None:
    from inspector.comparing.comparison import spelled_iou

    predictions = comparison.predictions
    say(f"{predictions.context.dataset.source.path} against {predictions.scanned.place}", bold=True)
    classes = [
        [str(own.index), own.name, spelled_iou(own.iou), f"{own.labelled_pixels:,}", f"{own.predicted_pixels:,}"]
        for own in comparison.classes
        if own.iou is not None
    ]
    _print_table(["Index", "Class", "IoU", "Labelled", "Predicted"], classes[:_MOST_CLASSES], (0, 2, 3, 4))
    if len(classes) > _MOST_CLASSES:
        say(f"and {len(classes) - _MOST_CLASSES:,} more, which --json lists", prefix="  ", dim=True)
    if absent := len(comparison.classes) - len(classes):
        say(f"The mean leaves out {counted(absent, 'class')} in neither labels nor predictions.", prefix="  ", dim=True)
    mistakes = [
        [comparison.title(cell), f"{pixels:,}", comparison.samples_for(cell, 1)[0].sample.name]
        for cell, pixels in comparison.mistakes(_MOST_LINES)
    ]
    _print_table(["Largest confusions", "Pixels", "Most in"], mistakes, (1,))
    samples = [[own.sample.name, spelled_iou(own.iou), f"{own.pixels:,}"] for own in comparison.samples[:_MOST_LINES]]
    _print_table(["Worst samples", "Mean IoU", "Wrong pixels"], samples, (1, 2))


def _print_table(titles: list[str], rows: list[list[str]], right: Sequence[int]) -> None:
    if rows:
        say()
        for number, line in enumerate(table([titles, *rows], right)):
            say(line, prefix="  ", bold=number == 0)
