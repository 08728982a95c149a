"""This package gives the noisy pixels of a mask the classes that their neighborhood suggests."""
