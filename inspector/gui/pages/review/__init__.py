"""The Review page finds the labels that are probably wrong."""
