"""Kills a painting session at random moments, and compares what is left with a plain model.

Run as `python -m tests.gui.state.killing [KILLS] [SEED]`. Each session is forked from this process, which has imported
everything and has no threads. It goes on from what the last kill has left, temporary files included.
"""

import gc
import json
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

import numpy as np
import scipy.ndimage  # noqa: F401  Each session's first fill would import it anew.
from PySide6.QtCore import QCoreApplication

import inspector
from inspector.inspection import Inspection
from inspector.project.autosave import autosave_path
from inspector.project.document import Document
from inspector.project.file import save_project
from inspector.project.model import Project
from inspector.scanning import scan_dataset
from inspector.work import Work
from tests.correcting.model import Timeline
from tests.correcting.streets import COUNT, index_png, model_of, scenes, stroke
from tests.gui.state.session import Session, labels_of, step_labels

KILLS_PER_PROJECT = 10
PLANNED_STEPS = 20


def plan(draw, timeline, name):
    """Returns steps to take on a session, and the timeline before each and after the last."""
    steps, timelines = [], [timeline]
    while len(steps) < PLANNED_STEPS:
        kind, label = draw.choice(["stroke"] * 4 + ["undo", "undo", "redo"]), f"Stroke {name}.{len(steps)}"
        if kind == "stroke":
            at, edit, model = stroke(draw, timeline.now)
            if np.array_equal(model.labels(at), timeline.now.labels(at)):
                continue
            steps.append(lambda session, given=(label, at, edit): session.correct(*given))
            timeline = timeline.edited(label, model)
        elif timeline.done if kind == "undo" else timeline.undone:
            steps.append(lambda session, kind=kind: getattr(session.workspace, kind)())
            timeline = getattr(timeline, kind)()
        else:
            continue
        timelines.append(timeline)
    return steps, timelines


def work(opened, steps, pipe):
    """Writes a byte when the session is open, and one after each step."""
    try:
        gc.disable()
        application = QCoreApplication()
        session = Session(opened)
        for step in steps:
            os.write(pipe, b".")
            step(session)
            application.processEvents()
            assert session.problems == []
        os.write(pipe, b".")
        time.sleep(60)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def killed(draw, opened, steps):
    """Returns how many steps were reported as finished. A tenth of the kills fall into the opening, and give None."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        work(opened, steps, writing)
    os.close(writing)
    with open(reading, "rb", buffering=0) as pipe:
        reports, pause = b"", 0.05
        if draw.random() > 0.1:
            # The pause is up to two steps long, so that it ends anywhere in a step on any machine.
            reports, start, count = pipe.read(1), time.monotonic(), draw.randint(2, 6)
            reports += b"".join(pipe.read(1) for _ in range(count))
            pause = 2 * (time.monotonic() - start) / count
        time.sleep(draw.uniform(0, pause))
        os.kill(child, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL, "the session failed by itself"
        reports += pipe.read()
    return len(reports) - 1 if reports else None


def require_model(scan, project, model):
    assert np.array_equal(labels_of(Inspection.of(scan, project)), [*map(model.labels, range(COUNT))])


def surviving(path, scan, timelines):
    """Returns which of the timelines the project has, with its masks and those of each step of Undo and Redo."""
    document = Document.load(path)
    found, wanted = step_labels(document), [timeline.step_labels for timeline in timelines]
    assert found in wanted, f"the history is {found}, and none of {wanted}"
    timeline = timelines[wanted.index(found)]
    require_model(scan, document.project, timeline.now)
    for stack, steps in ((document.history.done, timeline.done), (document.history.undone, timeline.undone)):
        for _, model in reversed(steps):
            require_model(scan, stack.pop()[1], model)
    return wanted.index(found)


def kill_often(folder, draw, kills, is_autosave):
    os.environ["INSPECTOR_HOME"] = str(folder / "home")
    streets, outcomes = scenes(draw), Counter()
    dataset = inspector.open(index_png(folder / "data", streets))
    path = autosave_path(dataset.source) if is_autosave else folder / "work.inspector"
    save_project(project := Project(dataset.source), path)
    scan = scan_dataset(dataset, Work(workers=1))
    inspection = Inspection.of(scan, project)
    timeline = Timeline(model_of(streets, inspection.context.choice.palette, labels_of(inspection)[0]))
    for number in range(kills):
        steps, timelines = plan(draw, timeline, number)
        finished = killed(draw, dataset.source.path if is_autosave else path, steps)
        allowed = timelines[:1] if finished is None else timelines[finished : finished + 2]
        outcomes["left a draft of the history"] += any(folder.rglob("*.draft*"))
        is_kept = surviving(path, scan, allowed)
        timeline = allowed[is_kept]
        outcome = "kept the step under way" if is_kept else "lost the step under way"
        outcomes["while opening" if finished is None else outcome if len(allowed) > 1 else "while idle"] += 1
        outcomes["kills"] += 1
    outcomes["left a temporary file"] += len(list(folder.rglob("*.tmp")))
    return outcomes


def main(kills=200, seed=0):
    draw, outcomes = random.Random(seed), Counter()
    for number, first in enumerate(range(0, kills, KILLS_PER_PROJECT)):
        with tempfile.TemporaryDirectory() as folder:
            outcomes += kill_often(Path(folder).resolve(), draw, min(KILLS_PER_PROJECT, kills - first), number % 2)
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
