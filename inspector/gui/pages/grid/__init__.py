"""This package shows many samples at once, and filters, selects and marks them."""
