"""This module imports the user's Dataset, and takes its samples apart."""

import importlib.util
import os
import sys
import traceback
from collections.abc import Mapping
from typing import Any

from torch.utils.data import DataLoader

from inspector.basics.errors import InspectorError
from inspector.batches.outcome import error_text
from inspector.batches.protocol import OwnDatasetRequest

_TARGET_KEYS = ("mask", "label", "labels", "target", "masks", "y")
_IMAGE_KEYS = ("image", "img", "pixel_values", "input", "x")


def imported(request: OwnDatasetRequest) -> Any:
    """Returns the Dataset. The name may be one, a DataLoader, or a callable that makes either without arguments."""
    sys.argv = [request.path]
    sys.path.insert(0, os.path.dirname(request.path))
    try:
        spec = importlib.util.spec_from_file_location("your_source", request.path)
        if spec is None or spec.loader is None:
            raise ImportError("it is not a .py file")
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        found = getattr(module, request.name)
        found = found() if callable(found) else found
        dataset: Any = found.dataset if isinstance(found, DataLoader) else found
        len(dataset)
    except (Exception, SystemExit) as error:
        raise InspectorError(
            f"Cannot get a Dataset from {request.path}:{request.name}. {located(error, request.path)}. "
            "It must be a Dataset with a length, or make one without arguments."
        ) from error
    return dataset


def located(error: BaseException, path: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    return error_text(error) + (f" (line {lines[-1]})" if lines else "")


def image_and_target(item: Any) -> tuple[Any, Any]:
    if isinstance(item, Mapping):
        image = next((item[key] for key in _IMAGE_KEYS if key in item), next(iter(item.values())))
        return image, next((item[key] for key in _TARGET_KEYS if key in item), None)
    return (item[0], item[1] if len(item) > 1 else None) if isinstance(item, tuple | list) else (item, None)
