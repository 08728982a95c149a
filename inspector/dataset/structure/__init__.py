"""This package infers which files are images, which are masks, and which belong together.

The images and the masks are the two *sides*. A word such as `image` or `mask` names a side's *role*.
"""
