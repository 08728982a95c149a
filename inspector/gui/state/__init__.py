"""This package holds the state that the pages share, and runs the background jobs."""
