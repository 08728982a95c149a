"""This package holds the user's work on a dataset: the project, its file, undo and autosaves."""
