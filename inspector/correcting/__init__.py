"""This package corrects masks. An edit changes a `Draft` in memory, which is then stored beside the project."""
