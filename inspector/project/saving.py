"""Keeps a project's file in step with its history."""

from collections.abc import Callable
from dataclasses import replace

from inspector.basics.errors import InspectorError
from inspector.project.autosave import Document
from inspector.project.history import History


def take_step(document: Document, history: History, step: Callable[[], None]) -> tuple[Document, InspectorError | None]:
    """What another program wrote comes first, as a step of its own. A file that cannot be read is left alone."""
    failure = None
    try:
        document = document.reread()
    except InspectorError as error:
        failure = error
    if document.project != history.project:
        history.commit(document.project, "Changes by another program")
    step()
    document = replace(document, project=history.project)
    try:
        return (document if failure else document.save()), failure
    except InspectorError as error:
        return document, error
