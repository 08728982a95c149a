"""This is the `export` command."""

from typing import Any

import click

from inspector import api
from inspector.cli import next_steps, reports
from inspector.cli.help import Command
from inspector.cli.options import Request, as_json, number, on_cluster, orientation, shared, strict, switch
from inspector.cli.output import emit


@click.command(cls=Command)
@click.argument("path")
@click.argument("out")
@switch("--masks-only", "Write no images.")
@click.option(
    "--size",
    metavar="HxW|auto|smallest",
    help="Height x width; auto for little padding; the smallest that keeps every class. Default: as they are.",
)
@click.option("--fit", metavar="pad|stretch|crop|tile", help="How to reach --size. Default: pad.")
@number("--overlap", "The pixels that neighboring tiles share. Default: 0.")
@switch("--drop-empty", "Leave out tiles with only background and ignored pixels.")
@click.option("--mask-sampling", metavar="nearest|majority", help="How masks shrink. Default: nearest.")
@number("--mask-fill", "What pads a mask. Default: the ignore index.")
@click.option("--channels", metavar="RGB|gray", help="Convert the images. Default: keep them, or unify a mix.")
@click.option("--depth", metavar="uint8|uint16", help="Scale the images to this depth. Default: keep their values.")
@orientation
@click.option("--unmapped", metavar="error|ignore|repair", help="For values without a class. Default: error.")
@switch("--ignore-doubtful", "In a repair, ignore the pixels that could belong to several classes.")
@switch("--skip-broken", "Leave out unreadable and mismatched pairs.")
@click.option(
    "--layout",
    metavar="NAME",
    help="folders (default), voc, mmseg, huggingface, nnunet, ultralytics, imagefolder, npy.",
)
@click.option("--make-splits", metavar="80/10/10", help="Make new splits. Default: keep the dataset's own.")
@number("--seed", "For --make-splits. Default: 0.")
@click.option(
    "--groups", metavar="folders|none", help="Whether new splits keep each subfolder whole. Default: folders."
)
@click.option("--overwrite", is_flag=True, help="Replace an earlier export, once the new one is whole.")
@click.option("--dry-run", is_flag=True, help="Write nothing. Say what the export would give and cost.")
@strict
@on_cluster
@as_json
@shared
def export(request: Request, out: str, as_json: bool, **options: Any) -> int:
    """Write a dataset that is ready to train into OUT. If it is stopped, the same command goes on."""
    result = request.call(api.export, request.open(), out, palette=request.palette, **options)
    if as_json:
        emit(result.to_json())
    else:
        reports.print_export(result)
        next_steps.after_export(result)
    return 0
