"""This module puts pictures into HTML pages, which then need no other file."""

import base64
import io

import numpy as np
from PIL import Image

from inspector.basics.values import Array


def inline_picture(rgb: Array, format: str) -> str:
    content = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(rgb)).save(content, format)
    return f"data:image/{format.lower()};base64,{base64.b64encode(content.getvalue()).decode()}"
