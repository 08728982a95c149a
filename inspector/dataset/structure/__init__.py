"""Infers from the files which are images, which are masks, and which belong together."""
