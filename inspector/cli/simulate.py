"""This is the `simulate` command."""

from typing import Any

import click

from inspector import api
from inspector.basics.errors import InspectorError
from inspector.cli import next_steps, reports
from inspector.cli.help import Command
from inspector.cli.options import Request, as_json, number, orientation, shared, strict, switch
from inspector.cli.output import emit, progress_bar, say
from inspector.dataset.guard import check_file
from inspector.storage import absolute, write_atomically

_CODE_OPTIONS = (
    "transforms",
    "mask_transforms",
    "dialect",
    "pipeline",
    "mask_pipeline",
    "image_mode",
    "split",
    "memory",
    "orientation",
    "as_stored",
)


@click.command(cls=Command)
@click.argument("path", default="", metavar="PATH")
@click.option(
    "--transforms", metavar="TEXT|FILE", help='Steps such as "Resize(224), ToTensor()", a script or a notebook.'
)
@click.option(
    "--mask-transforms", metavar="TEXT|FILE", help="For a loader that treats the mask as an image of its own."
)
@click.option(
    "--dialect", metavar="v1|v2|albumentations", help="Whose rules apply. Default: as the code tells, else v1."
)
@click.option("--pipeline", metavar="NAME|LINE", help="Which of a script's pipelines. Default: the one for training.")
@click.option("--mask-pipeline", metavar="NAME|LINE", help="Which of a script's pipelines is the mask's own, or none.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A value that the code leaves open.")
@click.option(
    "--image-mode",
    metavar="stored|rgb|gray",
    help="Default: as the code loads them, else stored; rgb for class folders.",
)
@click.option(
    "--as-stored/--through-palette",
    default=None,
    help="How masks reach the loss. Default: as stored, unless a palette is given.",
)
@number("--batch-size", "Default: 8.")
@switch("--drop-last", "Drop a last batch that is not full.")
@switch("--shuffle", "Shuffle by --seed. Default: sorted file order.")
@number("--seed", "Default: 0.")
@click.option("--split", metavar="NAME", help="Only train, val or test.")
@click.option("--collate", metavar="stack|pad|list|bucket|rois", help="Default: stack.")
@click.option("--roi-size", metavar="HxW", help="The size of each region's crop under --collate rois. Default: 7x7.")
@click.option("--loss", metavar="cross-entropy|bce|none", help="Default: cross-entropy.")
@number("--classes", "The model's outputs. Default: the palette's.")
@number("--ignore-index", "Default: the palette's.")
@click.option("--model", metavar="NAME", help="One of torchvision's, such as resnet50 or deeplabv3_resnet50.")
@number("--stride", "Stands for a model whose input must divide by N. Padding rounds up to it.")
@click.option("--memory", metavar="SIZE", help="The card to estimate for, such as 24GB.")
@click.option("--run", is_flag=True, help="Run the batches for real, with torch.")
@click.option("--device", default="auto", metavar="auto|cpu|cuda|mps", help="Where --run runs.")
@click.option("--code", metavar="FILE", help="Also write the pipeline and its DataLoader as a script.")
@click.option("--source", "own_dataset", metavar="FILE:NAME", help="In place of PATH, import and run your own Dataset.")
@orientation
@strict
@as_json
@shared
def simulate(
    request: Request,
    own_dataset: str | None,
    code: str | None,
    settings: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> int:
    """Predict one epoch of batches.

    It gives their shapes, those that fail, torch's error and the files behind it.
    """
    if own_dataset:
        return _simulate_own_dataset(request, own_dataset, as_json, options)
    if not request.path:
        raise click.UsageError("Give a dataset as PATH, or your own code with --source.")
    if malformed := [setting for setting in settings if "=" not in setting]:
        raise InspectorError(f"{malformed[0]!r} gives no value. Write it as in --set img_size=224.")
    dataset, values = request.open(), {name.strip(): value for name, value in (s.rsplit("=", 1) for s in settings)}
    if code:
        from inspector.batches.codegen import require_unedited

        scripts = {"the transforms' script": options["transforms"], "the mask's script": options["mask_transforms"]}
        check_file(code, dataset, scripts | {"the palette": request.palette})
        require_unedited(code)
    simulation = request.call(
        api.simulate,
        dataset,
        palette=request.palette,
        values=values,
        target_format=request.source["target_format"],
        **options,
    )
    if code:
        write_atomically(code, simulation.code())
    if as_json:
        emit(simulation.to_json())
    else:
        reports.print_simulation(simulation)
        if code:
            say(f"Wrote {absolute(code)}")
            if simulation.setup.unknown_steps:
                say("Add your own steps where its comments say so.")
        else:
            next_steps.after_simulation(request, simulation)
    return 0 if simulation.ok else 1


def _simulate_own_dataset(request: Request, location: str, as_json: bool, options: dict[str, Any]) -> int:
    from inspector.findings import has_errors

    if request.path or request.options or any(options[name] is not None for name in _CODE_OPTIONS):
        raise click.UsageError(
            "With --source your code loads and transforms the data, so leave out PATH and such options."
        )
    say(f"Importing and running {location} in a child process.", err=True)
    loader = {name: value for name, value in options.items() if name not in (*_CODE_OPTIONS, "run", "strict")}
    with progress_bar() as progress:
        simulation = api.simulate_source(location, progress=progress, **loader)
    if as_json:
        emit(simulation.to_json())
    else:
        reports.print_own_dataset_run(simulation)
    return 0 if simulation.ok and not has_errors(simulation.findings, bool(options["strict"])) else 1
