"""A patch holds the entry of each painted pixel of one mask, and NO_CODE elsewhere."""
