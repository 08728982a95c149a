"""This package predicts an epoch from scanned facts, without torch."""
