"""This module finds a model's files on this machine. It loads nothing, so it needs no torch."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from inspector.basics.advice import Advice, joined
from inspector.basics.errors import InspectorError
from inspector.storage import stamp_of

DEFAULT_MODEL = "facebook/dinov2-small"
CLICK_MODEL = "facebook/sam2.1-hiera-tiny"
NO_MODEL = "none"
CONFIG, WEIGHTS, PREPROCESSING = "config.json", "model.safetensors", "preprocessor_config.json"
_HUB_NAME = re.compile(r"\w+([.-]\w+)*/\w+([.-]\w+)*", re.ASCII)
_KNOWN_BYTES = {DEFAULT_MODEL: 88_249_960, CLICK_MODEL: 155_908_064}
"""With these, nothing goes to the Hub before the user has agreed."""
_BORDERS_ALONE = Advice(" Or give --model none to test the borders alone.")


@dataclass(frozen=True)
class Download:
    name: str
    bytes: int | None


def is_folder(model: str) -> bool:
    """Tells a path from a name on the Hub, which is `owner/model`."""
    return model != NO_MODEL and (os.path.isdir(model) or not _HUB_NAME.fullmatch(model))


def folder_of(model: str, way_out: str | Advice = _BORDERS_ALONE) -> str | None:
    """Returns the folder that holds the model, or None if it has yet to be downloaded."""
    if is_folder(model):
        if not os.path.isfile(os.path.join(model, CONFIG)):
            cause = f"{model} holds no model: there is no {CONFIG}."
            raise InspectorError(joined(cause, " Choose a folder that `save_pretrained` wrote.", way_out))
        return model
    from huggingface_hub import try_to_load_from_cache

    files = [try_to_load_from_cache(model, name) for name in (CONFIG, WEIGHTS)]
    return os.path.dirname(str(files[0])) if all(isinstance(file, str) for file in files) else None


def pending_download(model: str, way_out: str | Advice = _BORDERS_ALONE) -> Download | None:
    return None if model == NO_MODEL or folder_of(model, way_out) else Download(model, _KNOWN_BYTES.get(model))


def stamp_of_model(folder: str) -> str:
    """Returns a text that changes when the model does."""
    return " ".join(f"{file.name} {stamp_of(str(file))}" for file in sorted(Path(folder).iterdir()) if file.is_file())
