"""This package tells whether a mask lies on its image, by holding its borders against the edges of the image."""
