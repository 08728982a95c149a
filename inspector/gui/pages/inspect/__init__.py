"""The Inspect page shows what the masks hold, and lets the user give each value a class."""
