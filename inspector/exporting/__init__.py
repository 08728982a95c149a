"""This package plans, converts, writes and describes an export."""
