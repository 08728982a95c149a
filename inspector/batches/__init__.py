"""This package simulates the batches of an epoch: by arithmetic on scanned facts, or in a real run with torch."""
