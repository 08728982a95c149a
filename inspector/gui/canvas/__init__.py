"""Image and mask panes that share one viewport."""
