"""These widgets list the boxes of the current sample."""
