"""This module opens the window. If it cannot, it shows what the command line can do."""

import gc
import os
from dataclasses import replace

from inspector import api
from inspector.basics.errors import InspectorError
from inspector.cli import reports
from inspector.cli.options import Request
from inspector.cli.output import command, say
from inspector.demo import ensure_demo
from inspector.gui.preflight import obstacle
from inspector.palette import palette_from
from inspector.storage import absolute
from inspector.work import Work


def open_window(request: Request) -> int:
    path, work = request.path and absolute(request.path), Work(request.workers, request.cache)
    if path and not os.path.exists(path):
        raise InspectorError(f"{request.path} is no folder, project file or command. See `{command('--help')}`.")
    if any(request.source.values()) and not path:
        raise InspectorError("These options need the dataset too. Give its folder as PATH.")
    if problem := obstacle():
        say(f"The window cannot open. {problem}", fg="yellow")
        say(f"Here is what the command line shows for {path or 'the demo dataset'}.\n")
        _tour(replace(request, path=request.path or str(ensure_demo())))
        return 0
    gc.disable()  # The imports make no garbage, and the window runs the collector itself.
    from inspector.gui.app import Start, run_window

    return run_window(Start(path, request.source, palette_from(request.palette) if request.palette else None), work)


def _tour(request: Request) -> None:
    dataset = request.open()
    context = request.call(api.scan, dataset, palette=request.palette).context
    reports.print_scan(context)
    say()
    suggested = request.with_preset(context.choice)
    simulation = request.call(api.simulate, dataset, "Resize(224), ToTensor()", batch_size=4, palette=suggested.palette)
    reports.print_simulation(simulation)
    say("\nGo on with", bold=True)
    say(f"  {command('scan', 'YOUR_DATASET')}")
    say(f"  {command('check', *request.words, '--html', 'report.html')}")
    say(f"  {command('simulate', *suggested.words, '--transforms', 'Resize((224, 224)), ToTensor()', '--run')}")
    say(f"  {command('export', request.path, 'exported', *suggested.options, '--size', '384x512')}")
    say(f"  {command('--help')}")
