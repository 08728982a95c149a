"""This package writes the texts that describe an export."""
