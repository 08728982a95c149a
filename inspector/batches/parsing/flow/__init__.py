"""This package follows a script's flow on its syntax tree, to learn which steps it makes and with which values.

Nothing is imported, opened or called for the script. Only the arithmetic in `operations` is computed, and everything
else gives an `Open` value. The layers are `state`, `expressions`, `conditions`, `methods`, `images`, `calls` and
`statements`.
"""
