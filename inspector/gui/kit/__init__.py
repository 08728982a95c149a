"""These widgets and helpers know nothing of the open dataset."""
