"""One function per command."""

from typing import Annotated

from typer import Argument, Exit, Option, Typer

from inspector import __version__, api
from inspector.cli import options, reports
from inspector.cli.output import command, emit, progress_bar, say
from inspector.exporting.settings import parse_size
from inspector.storage import absolute

app = Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"Dataset Inspector {__version__}")
        raise Exit


@app.callback()
def _program(
    version: Annotated[bool, Option("--version", callback=_print_version, is_eager=True, help="Print it.")] = False,
) -> None:
    """Find and fix the faults in an image and mask dataset before training does.

    With no command, or with only a PATH, it opens the window. Sizes are height x width.
    """


@app.command("window")
def window(
    path: Annotated[str | None, Argument(metavar="[PATH]", help="Default: the last work, or the demo.")] = None,
    masks: options.Masks = None,
    palette: options.Palette = None,
    workers: options.Workers = None,
    no_cache: options.NoCache = False,
) -> int:
    """Open the window. The word `window` can be left out."""
    from inspector.cli.launch import open_window

    return open_window(path, masks, palette, workers, not no_cache)


@app.command("demo")
def demo(out: Annotated[str, Argument(help="A new or empty folder.")], as_json: options.Json = False) -> None:
    """Write the demo dataset."""
    from inspector.demo import write_demo

    folder = str(write_demo(out))
    if as_json:
        emit({"out": folder})
    else:
        say(f"Wrote the demo to {folder}\nNext: {command('scan', out)}")


@app.command("scan")
def scan(
    path: options.Path,
    masks: options.Masks = None,
    palette: options.Palette = None,
    as_json: options.Json = False,
    workers: options.Workers = None,
    no_cache: options.NoCache = False,
) -> None:
    """List the pairs, their sizes and every mask value."""
    dataset = api.open(path, masks)
    project = api.project_of(dataset, palette)
    with progress_bar() as progress:
        facts = api.scan(dataset, workers=workers, cache=not no_cache, progress=progress)
    if as_json:
        emit(facts.to_json())
    else:
        reports.print_scan(facts, api.palette_in_use(facts, project))


@app.command("palette")
def write_palette(
    path: options.Path,
    out: Annotated[str, Option("--output", "-o", metavar="FILE", help="The file to write.")],
    format: Annotated[str | None, Option("--format", metavar="NAME", help="Default: by the file's name.")] = None,
    masks: options.Masks = None,
    palette: options.Palette = None,
    as_json: options.Json = False,
    workers: options.Workers = None,
    no_cache: options.NoCache = False,
) -> None:
    """Write the palette in use."""
    dataset = api.open(path, masks)
    project = api.project_of(dataset, palette)
    with progress_bar() as progress:
        choice = api.palette_in_use(api.scan(dataset, workers=workers, cache=not no_cache, progress=progress), project)
    losses = choice.palette.save(out, format)
    if as_json:
        emit({"out": absolute(out), "classes": len(choice.palette.classes), "origin": choice.origin, "notes": losses})
        return
    say(f"Wrote {len(choice.palette.classes):,} classes to {absolute(out)}")
    for loss in losses:
        say(loss, fg="yellow")
    reports.print_palette_origin(choice)


@app.command("simulate")
def simulate(
    path: options.Path,
    transforms: Annotated[
        str | None, Option(metavar="TEXT|FILE", help='Steps as Python writes them: "Resize(224), ToTensor()".')
    ] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="Default: 8.")] = None,
    drop_last: Annotated[bool, Option("--drop-last", help="Drop a last batch that is not full.")] = False,
    shuffle: Annotated[bool, Option("--shuffle", help="Shuffle by --seed. Default: sorted file order.")] = False,
    seed: Annotated[int | None, Option(metavar="N", help="Default: 0.")] = None,
    split: Annotated[str | None, Option(metavar="NAME", help="Only train, val or test.")] = None,
    classes: Annotated[int | None, Option(metavar="N", help="The model's outputs. Default: the palette's.")] = None,
    ignore_index: Annotated[int | None, Option(metavar="N", help="Default: the palette's.")] = None,
    run: Annotated[bool, Option("--run", help="Run the batches for real, with torch.")] = False,
    device: Annotated[str, Option(metavar="auto|cpu|cuda|mps", help="Where --run runs.")] = "auto",
    masks: options.Masks = None,
    palette: options.Palette = None,
    as_json: options.Json = False,
    workers: options.Workers = None,
    no_cache: options.NoCache = False,
) -> int:
    """Predict one epoch of batches: shapes, failures, torch's error and the files behind it."""
    with progress_bar() as progress:
        simulation = api.simulate(
            api.open(path, masks),
            transforms,
            palette=palette,
            batch_size=batch_size,
            drop_last=drop_last or None,
            shuffle=shuffle or None,
            seed=seed,
            split=split,
            classes=classes,
            ignore_index=ignore_index,
            run=run,
            device=device,
            workers=workers,
            cache=not no_cache,
            progress=progress,
        )
    if as_json:
        emit(simulation.to_json())
    else:
        reports.print_simulation(simulation)
    return 0 if simulation.ok else 1


@app.command("export")
def export(
    path: options.Path,
    out: Annotated[str, Argument(metavar="OUT", help="A new or empty folder outside the dataset.")],
    masks_only: Annotated[bool, Option("--masks-only", help="Write no images.")] = False,
    size: Annotated[str | None, Option(metavar="HxW", help="Height x width. Default: as they are.")] = None,
    fit: Annotated[str | None, Option(metavar="pad|stretch|crop", help="How to reach --size. Default: pad.")] = None,
    mask_fill: Annotated[int | None, Option(metavar="N", help="What pads a mask. Default: the ignore index.")] = None,
    unmapped: Annotated[
        str | None, Option(metavar="error|ignore", help="For values without a class. Default: error.")
    ] = None,
    skip_broken: Annotated[bool, Option("--skip-broken", help="Leave out unreadable and mismatched pairs.")] = False,
    masks: options.Masks = None,
    palette: options.Palette = None,
    as_json: options.Json = False,
    workers: options.Workers = None,
    no_cache: options.NoCache = False,
) -> None:
    """Write index masks, alone or with their images, at their own or a fixed size."""
    with progress_bar() as progress:
        result = api.export(
            api.open(path, masks),
            out,
            palette=palette,
            masks_only=masks_only or None,
            size=None if size is None else parse_size(size),
            fit=fit,
            mask_fill=mask_fill,
            unmapped=unmapped,
            skip_broken=skip_broken or None,
            workers=workers,
            cache=not no_cache,
            progress=progress,
        )
    if as_json:
        emit(result.to_json())
    else:
        reports.print_export(result)
