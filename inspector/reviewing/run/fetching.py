"""This module downloads a model from the Hugging Face Hub. Nothing but the model's name is sent."""

import os

from huggingface_hub import snapshot_download

from inspector.basics.errors import InspectorError, reason
from inspector.reviewing.models import CONFIG, PREPROCESSING, WEIGHTS
from inspector.work import Progress


def fetch(model: str, progress: Progress | None = None) -> str:
    """Returns the model's folder. Only settings and safetensors are fetched, since neither can hold code."""
    try:
        folder = snapshot_download(model, allow_patterns=[CONFIG, PREPROCESSING, WEIGHTS])
    except Exception as error:  # The Hub's errors share no base with those of its HTTP client.
        raise InspectorError(f"Cannot download {model}: {reason(error).splitlines()[0].rstrip('.')}.") from error
    if absent := [name for name in (CONFIG, WEIGHTS) if not os.path.isfile(os.path.join(folder, name))]:
        raise InspectorError(f"Cannot download {model}: it has no {absent[0]}.")
    return str(folder)
