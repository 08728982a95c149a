"""The user's saved work."""

from inspector.project.file import load_project, save_project
from inspector.project.model import Project

__all__ = ["Project", "load_project", "save_project"]
