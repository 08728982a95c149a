"""Turns samples into pictures for people, without Qt."""
