"""Opens the window or, where there can be none, shows what the command line can do."""

import os

from inspector import api
from inspector.cli import reports
from inspector.cli.output import command, progress_bar, say
from inspector.dataset import Dataset
from inspector.demo import ensure_demo
from inspector.errors import InspectorError
from inspector.gui.preflight import obstacle
from inspector.palette import palette_from
from inspector.storage import absolute
from inspector.work import Work

_EXAMPLE = "Resize(224), ToTensor()"


def open_window(path: str | None, masks: str | None, palette: str | None, workers: int | None, cache: bool) -> int:
    if path and not os.path.exists(absolute(path)):
        raise InspectorError(f"{path} is neither a folder, a project file nor a command. See `{command('--help')}`.")
    if masks and not path:
        raise InspectorError("--masks needs the image folder too. Give it as PATH.")
    work = Work(workers, cache)
    if problem := obstacle():
        say(f"The window cannot open. {problem}", fg="yellow")
        say(f"Here is what the command line shows for {path or 'the demo dataset'}.\n")
        _tour(api.open(path or ensure_demo(), masks), palette, work)
        return 0
    from inspector.gui.app import Start, run_window

    return run_window(
        Start(path and absolute(path), masks and absolute(masks), palette_from(palette) if palette else None), work
    )


def _tour(dataset: Dataset, palette: str | None, work: Work) -> None:
    with progress_bar() as progress:
        facts = api.scan(dataset, workers=work.workers, cache=work.cache, progress=progress)
    choice = api.palette_in_use(facts, api.project_of(dataset, palette))
    reports.print_scan(facts, choice)
    palette = palette or (choice.suggestion.name if choice.suggestion else None)
    say()
    reports.print_simulation(api.simulate(dataset, _EXAMPLE, batch_size=4, palette=palette, cache=work.cache))
    path = dataset.project or dataset.source.path
    rest = [
        *(["--masks", dataset.source.masks] if dataset.source.masks else []),
        *(["--palette", palette] * bool(palette)),
    ]
    say("\nGo on with", bold=True)
    say(f"  {command('scan', 'YOUR_DATASET')}")
    say(f"  {command('simulate', path, *map(str, rest), '--transforms', 'Resize((224, 224)), ToTensor()', '--run')}")
    say(f"  {command('export', path, 'exported', *map(str, rest), '--size', '384x512')}")
    say(f"  {command('--help')}")
