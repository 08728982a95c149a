"""These are the dialogs that more than one page can open."""
