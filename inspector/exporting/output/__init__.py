"""This package writes, verifies and publishes the files of an export."""
