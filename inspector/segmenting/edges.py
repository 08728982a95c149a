"""This module moves a rough area's border onto the image's edges, with the random walker and no model."""

import math

import numpy as np
from PIL import Image
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

from inspector.basics.values import Array
from inspector.dataset.masks.mask import resized
from inspector.dataset.objects.region import Region
from inspector.segmenting.frames import Frame

INWARD, OUTWARD = 2, 4
"""The border may move by so many of the rough area's cells. A review tends to find too little of an object."""
_MOST_PIXELS = 200_000
_BLUR = 0.7
_STEEPNESS = 4
_FAINT = 1e-6


def along_edges(picture: Array, rough: Array, allowed: Array, cell: float) -> Region:
    """Returns the object, which may spill beyond the allowed pixels. `cell` is the side of the rough area's blocks."""
    scale = min(1, math.sqrt(_MOST_PIXELS / rough.size))
    height, width = (max(1, round(side * scale)) for side in rough.shape)
    frame, is_allowed = Frame.of(picture), resized(allowed, (height, width))
    colors = np.asarray(Image.fromarray(frame.pixels).resize((width, height), Image.Resampling.BILINEAR), np.float32)
    # Where the object meets another class, the labels have its border already.
    nearest = tuple(ndimage.distance_transform_edt(~is_allowed, return_distances=False, return_indices=True))
    area = resized(rough, (height, width))[nearest]
    if area.all() or not area.any():
        return Region.of(allowed if area.all() else rough)
    depth, distance = ndimage.distance_transform_edt(area), ndimage.distance_transform_edt(~area)
    is_sure = (depth > min(INWARD * cell * scale, depth.max() / 2)) | (distance > OUTWARD * cell * scale)
    chances = _walked(colors, area, is_allowed, is_allowed & ~is_sure)
    return frame.region(chances[nearest] - 0.5, rough.shape)


def _walked(colors: Array, area: Array, is_allowed: Array, is_open: Array) -> Array:
    """Returns each pixel's chance that a walk, which shuns edges, leaves the open pixels on the area's side."""
    chances = area.astype(np.float32)
    numbers = np.arange(area.size).reshape(area.shape)
    pairs = np.hstack([[numbers[:-1].ravel(), numbers[1:].ravel()], [numbers[:, :-1].ravel(), numbers[:, 1:].ravel()]])
    one, other = pairs[:, is_allowed.ravel()[pairs].all(axis=0) & is_open.ravel()[pairs].any(axis=0)]
    if not len(one):
        return chances
    blurred = ndimage.gaussian_filter(colors, (_BLUR, _BLUR, 0)).reshape(-1, 3)
    steps = np.linalg.norm(blurred[one] - blurred[other], axis=1).astype(float)
    weights = np.exp(-_STEEPNESS * steps / (steps.mean() + _FAINT)) + _FAINT
    links = sparse.csr_array((weights, (one, other)), shape=(area.size, area.size))
    links = (links + links.T)[is_open.ravel()]
    # A faint pull toward the rough area decides for islands that no sure pixel touches.
    laplacian = sparse.diags_array(links.sum(axis=1) + _FAINT) - links[:, is_open.ravel()]
    chances[is_open] = spsolve(laplacian.tocsc(), links @ (chances * ~is_open).ravel() + _FAINT * chances[is_open])
    return chances
