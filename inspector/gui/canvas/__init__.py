"""This package draws images and masks, in panes that share one viewport."""
