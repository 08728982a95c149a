"""Holds the window's jobs back, so that a test decides when each one runs and when its result arrives."""

from functools import partial

from PySide6.QtWidgets import QApplication

from inspector.gui.state import jobs

NEED_TORCH = ("batch pictures", "run")


class HeldJobs:
    """This stands in for the thread pools. A job's work and its delivery are two steps, released separately."""

    def __init__(self, monkeypatch):
        self.steps = []
        deliver, call = jobs.Jobs._deliver, jobs.Jobs._call

        def hold_delivery(queue, job, ending):
            self.steps.append((job.key, partial(deliver, queue, job, ending)))

        def hold_call(queue, posted):
            self.steps.append(("posted", partial(call, queue, posted)))

        monkeypatch.setattr(jobs, "ThreadPoolExecutor", lambda *_, **__: self)
        monkeypatch.setattr(jobs.Jobs, "_deliver", hold_delivery)
        monkeypatch.setattr(jobs.Jobs, "_call", hold_call)

    def submit(self, run, job, *rest):
        self.steps.append((job.key, partial(run, job, *rest)))

    def shutdown(self, cancel_futures):
        self.steps.clear()

    def release_one(self, choose=lambda steps: steps[0], but=NEED_TORCH):
        """Takes one of the waiting steps, and returns whether there was any."""
        QApplication.processEvents()
        if not (free := [step for step in self.steps if step[0] not in but]):
            return False
        step = choose(free)
        self.steps.remove(step)
        step[1]()
        return True

    def release_all(self, choose=lambda steps: steps[0], but=NEED_TORCH):
        while self.release_one(choose, but):
            pass
