"""This package turns samples into pictures for people, without Qt."""
