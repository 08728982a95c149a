"""This package writes only the corrected masks, in the dataset's own form, for the user to copy back."""
