"""This package does the real run. It imports torch, so only the torch process imports it."""
