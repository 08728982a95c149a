"""Each command is one function, which returns its exit status."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from inspector import __version__, api
from inspector.basics.wording import counted, spelled_bytes
from inspector.cli import next_steps, reports
from inspector.cli.compare import compare
from inspector.cli.doctor import doctor
from inspector.cli.explain import explain
from inspector.cli.help import Program
from inspector.cli.options import Request, as_json, number, on_cluster, orientation, shared, strict, switch
from inspector.cli.output import command, emit, palette_warnings, say
from inspector.cli.review import review
from inspector.cli.samples import find, mark
from inspector.cli.simulate import simulate
from inspector.dataset.guard import check_file
from inspector.palette import Palette
from inspector.scanning.cache import cache_bytes, cache_limit, clear_cache
from inspector.storage import absolute, cache_folder


@click.group(cls=Program, context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110})
@click.version_option(__version__, prog_name="Dataset Inspector")
def program() -> None:
    """Find and fix the faults in an image and mask dataset before training does.

    With no command, or with only a PATH, it opens the window. PATH is a dataset folder, an image folder, an
    archive, an annotation file or a project file. Sizes are height x width.
    """


@program.command()
@click.argument("path", default="", metavar="[PATH]")
@shared
def window(request: Request) -> int:
    """Open the window. The word `window` can be left out."""
    from inspector.cli.launch import open_window

    return open_window(request)


@program.command()
@click.argument("out")
@as_json
def demo(out: str, as_json: bool) -> int:
    """Write the demo dataset into a new or empty folder."""
    from inspector.demo import write_demo

    folder = str(write_demo(out))
    if as_json:
        emit({"out": folder})
    else:
        say(f"Wrote the demo to {folder}")
        next_steps.suggest("scan", out)
    return 0


@program.command()
@click.argument("path")
@orientation
@strict
@on_cluster
@as_json
@shared
def scan(request: Request, as_json: bool, **options: Any) -> int:
    """List the pairs, their sizes and every mask value."""
    facts = request.call(api.scan, request.open(), palette=request.palette, **options)
    if as_json:
        emit(facts.to_json())
    else:
        reports.print_scan(facts.context)
        next_steps.suggest("check", *request.with_preset(facts.context.choice).words)
    return 0 if facts.ok else 1


@program.command()
@click.argument("path")
@click.option("--html", metavar="FILE", help="Also write one self-contained page.")
@orientation
@strict
@on_cluster
@as_json
@shared
def check(request: Request, as_json: bool, **options: Any) -> int:
    """Decode everything and list the findings. Exits with 1 if one is an error."""
    report = request.call(api.check, request.open(), request.palette, **options)
    if as_json:
        emit(report.to_json())
    else:
        reports.print_check(report)
        next_steps.after_check(request, report)
    return 0 if report.ok else 1


@program.command()
@click.argument("path")
@click.option("--output", "-o", required=True, metavar="FILE", help="The project file to write.")
@click.option("--code", "codes", multiple=True, metavar="CODE", help="Apply this finding's first fix.")
@click.option("--exclude", multiple=True, metavar="FILE", help="Leave this sample out.")
@click.option("--dismiss", multiple=True, metavar="CODE", help="Stop reporting this finding.")
@click.option("--corrected", metavar="DIR", help="Take in the masks that you edited elsewhere, as corrections.")
@click.option(
    "--corrected-values",
    metavar="KIND",
    help="What they hold, if that is unclear: stored, stored-colors, indices, gray-indices or class-colors.",
)
@click.option("--dry-run", is_flag=True, help="Write nothing. Say what each fix would change.")
@orientation
@strict
@as_json
@shared
def fix(request: Request, output: str, as_json: bool, **options: Any) -> int:
    """Write a project with fixes.

    By default, all that need no judgment. Exporting the project applies them.
    """
    with palette_warnings():
        done = request.call(api.fix, request.open(), output, palette=request.palette, **options)
    if as_json:
        emit({"out": absolute(output), "applied": done, "effects": [step.effect for step in done]})
        return 0
    for step in done:
        say(f"{step}. {step.effect}")
    if options["dry_run"]:
        say("Next: the same command without --dry-run." if done else "There is nothing to fix without judgment.")
    else:
        say(f"Wrote {absolute(output)}\nNext: {command('check', output)}")
        say(f"Then: {command('export', output, 'exported')}")
    return 0


@program.command()
@click.argument("path")
@click.option("--output", "-o", required=True, metavar="FILE", help="The file to write.")
@click.option("--format", metavar="NAME", help="json, csv, python or another tool's. Default: by the file's name.")
@as_json
@shared
def palette(request: Request, output: str, format: str | None, as_json: bool) -> int:
    """Write the palette in use."""
    from inspector.palette.formats import write_palette

    dataset = request.open()
    check_file(output, dataset, kind="palette")
    facts = request.call(api.scan, dataset, palette=request.palette)
    choice, account = facts.context.choice, facts.context.account
    if os.path.isfile(output) and not _holds_already(output, choice.palette, format):
        check_file(output, dataset, {"the given palette": request.palette}, "palette")
    losses = write_palette(choice.palette, output, format)
    if as_json:
        written = {"out": absolute(output), "classes": len(choice.palette.classes), "origin": choice.origin}
        emit({**written, "notes": losses, "decisions": account.to_json()["decisions"]})
    else:
        say(f"Wrote {counted(len(choice.palette.classes), 'class')} to {absolute(output)}")
        for loss in losses:
            say(loss, fg="yellow")
        reports.print_palette_origin(choice)
        reports.print_questions(account)
        if not output.endswith(".py"):
            next_steps.suggest("check", *replace(request, palette=output).words)
    return 0


def _holds_already(path: str, palette: Palette, format: str | None) -> bool:
    """Says whether saving would change nothing. Only then may the given palette's own file be the output."""
    from inspector.palette.formats import WRITABLE, format_for

    chosen = WRITABLE.get(format.lower()) if format else format_for(path)
    with suppress(OSError, UnicodeError):
        return bool(chosen and chosen.write and Path(path).read_bytes().decode() == chosen.write(palette)[0])
    return False


@program.command()
@click.option("--clear", is_flag=True, help="Delete it. The next scan reads every file again.")
@as_json
def cache(clear: bool, as_json: bool) -> int:
    """Say where the cache is and how large, or clear it."""
    freed = clear_cache() if clear else 0
    if as_json:
        emit({"folder": str(cache_folder()), "bytes": cache_bytes(), "limit": cache_limit(), "freed": freed})
    elif clear:
        say(f"Freed {spelled_bytes(freed)} in {cache_folder()}")
    else:
        say(f"{spelled_bytes(cache_bytes())} of at most {spelled_bytes(cache_limit())}, in {cache_folder()}")
    return 0


@program.command()
@click.argument("path")
@click.argument("out")
@click.option(
    "--tag", multiple=True, metavar="TAG", help="Export only the samples with this tag, or with all of several."
)
@click.option("--without-tag", multiple=True, metavar="TAG", help="Leave out the samples with this tag.")
@click.option("--any-tag", is_flag=True, help="Set the project's choice of tags aside.")
@switch("--masks-only", "Write no images.")
@switch("--corrected-only/--all-samples", "Write only the corrected masks, as they are stored, to copy them back.")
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
@click.option("--objects", metavar="auto|ids|regions", help="For coco and yolo-seg: what one object is.")
@click.option(
    "--layout",
    metavar="NAME",
    help="folders (default), voc, mmseg, huggingface, nnunet, ultralytics, imagefolder, npy; "
    "coco or yolo-seg for objects.",
)
@click.option(
    "--make-splits", metavar="80/10/10", help="Make new splits, with any shares. Default: keep the dataset's own."
)
@switch("--from-train/--from-all", "Split only train, so that val and test keep their samples. Default: all.")
@number("--seed", "For --make-splits. Default: 0.")
@click.option("--groups", metavar="folders|none", help="Keep subfolders and recordings whole. Default: folders.")
@click.option(
    "--group-pattern",
    metavar="PATTERN",
    help="Group by name, as in '{*}_#'. Braces mark the group; * is any text, ? one character, # a number.",
)
@click.option("--overwrite", is_flag=True, help="Replace an earlier export, once the new one is whole.")
@click.option("--dry-run", is_flag=True, help="Write nothing. Say what the export would give and cost.")
@strict
@on_cluster
@as_json
@shared
def export(request: Request, out: str, any_tag: bool, as_json: bool, **options: Any) -> int:
    """Write a dataset that is ready to train into OUT. If it is stopped, the same command goes on."""
    for name in ("tag", "without_tag"):
        if not options[name] and not any_tag:
            options[name] = None  # This keeps the project's choice.
    result = request.call(api.export, request.open(), out, palette=request.palette, **options)
    if as_json:
        emit(result.to_json())
    else:
        reports.print_export(result)
        next_steps.after_export(result)
    return 0


program.add_command(find)
program.add_command(mark)
program.add_command(review)
program.add_command(compare)
program.add_command(simulate)
program.add_command(explain)
program.add_command(doctor)
