"""This package converts one sample in memory."""
