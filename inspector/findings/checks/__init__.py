"""Each module holds the checks for one kind of fault, and lists them in `CHECKS`."""
