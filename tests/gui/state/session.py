"""A session is the window's state without its widgets. It opens, edits and saves as the window does."""

import time

from PySide6.QtCore import QCoreApplication, QObject

from inspector.gui.shell.opener import _work_at
from inspector.gui.state.drafts import Drafts
from inspector.gui.state.loading import Loading
from inspector.gui.state.workspace import Workspace
from inspector.work import Work


class Session:
    def __init__(self, path):
        self._owner = QObject()
        self.workspace = Workspace(self._owner, Work(workers=1))
        self.drafts, self.problems = Drafts(self.workspace), []
        self.workspace.problem.connect(lambda problem: self.problems.append(str(problem)))
        Loading(self.workspace).open(lambda: _work_at(str(path), {}))
        self.settle()
        assert self.workspace.scan_complete, self.problems

    def settle(self):
        deadline = time.monotonic() + 120
        while self.workspace.jobs.active:
            assert time.monotonic() < deadline, "the jobs never ended"
            time.sleep(0.0005)
            QCoreApplication.processEvents()

    def close(self):
        self.workspace.jobs.close()

    def correct(self, label, at, edit):
        return self.drafts.edit(label, self.workspace.dataset.samples[at], edit)


def labels_of(inspection):
    return [inspection.labeler().labels(sample).indices for sample in inspection.context.dataset.samples]


def step_labels(document):
    return [step.label for step in document.done], [step.label for step in document.undone]
