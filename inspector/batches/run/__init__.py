"""The real run. Only this package imports torch, and only the child process imports this package."""
