"""The Overview page shows what is wrong with a dataset, and how its classes and sizes are distributed."""
