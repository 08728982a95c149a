"""This package does the real run. Only it imports torch, and only the child process imports it."""
