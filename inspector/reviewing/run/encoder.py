"""This module runs a frozen vision transformer on images."""

import json
import math
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import layer_norm
from transformers import AutoModel

from inspector.basics.errors import InspectorError, UnreadableFile, reason
from inspector.basics.values import Array
from inspector.devices import device_named, fastest_dtype
from inspector.devices.faults import explained_faults
from inspector.reviewing.features import Embedding, Encoded, Encoding, Features
from inspector.reviewing.models import DEFAULT_MODEL, PREPROCESSING, folder_of, stamp_of_model
from inspector.reviewing.run.fetching import fetch
from inspector.reviewing.subjects import Subject
from inspector.viewing.display import displayed, stride_for
from inspector.work import Progress

_IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}
_DEPTHS = (0.5, 0.75, 1)
_MOST_PATCHES_ALONG = 128
_loading = threading.Lock()


class Encoder:
    def __init__(self, folder: str) -> None:
        self.device = device_named("auto")
        self.dtype = fastest_dtype(self.device)
        try:
            model = AutoModel.from_pretrained(folder, trust_remote_code=False)
            file = Path(folder, PREPROCESSING)
            settings = _IMAGENET | (json.loads(file.read_bytes()) if file.is_file() else {})
        except Exception as error:  # Transformers, safetensors and torch each raise their own.
            cause = reason(error).splitlines()[0].rstrip(".")
            raise InspectorError(f"Cannot load the model in {folder}: {cause}. Download it again.") from error
        if not isinstance(getattr(model.config, "patch_size", None), int) or hasattr(model.config, "depths"):
            raise InspectorError(f"The model in {folder} is no plain vision transformer. Use one like {DEFAULT_MODEL}.")
        self.patch_side: int = model.config.patch_size
        with explained_faults(self.device):
            self.model = model.eval().to(self.device, self.dtype)
        self._mean, self._deviation = (255 * np.array(settings[name], np.float32) for name in _IMAGENET)

    def grid(self, size: tuple[int, int], patches: int) -> tuple[int, int]:
        """Returns the rows and columns of about so many patches, in the image's proportions."""
        scale = math.sqrt(patches / (size[0] * size[1]))
        rows, columns = (min(max(1, round(side * scale)), _MOST_PATCHES_ALONG) for side in size)
        return rows, columns

    def tensor(self, subject: Subject, grid: tuple[int, int]) -> torch.Tensor:
        height, width = (self.patch_side * side for side in grid)
        with subject.pixels() as pixels:
            step = stride_for(pixels.shape, 8 * max(height, width))
            picture = np.ascontiguousarray(displayed(pixels[::step, ::step], no_data=subject.no_data))
        small = np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.BICUBIC))
        return torch.from_numpy((small - self._mean) / self._deviation).permute(2, 0, 1)[None]

    @torch.inference_mode()
    def features(self, image: torch.Tensor, grid: tuple[int, int]) -> tuple[Array, Array]:
        """Returns the patches and the embedding. Earlier layers are included, since they know more of texture."""
        with explained_faults(self.device):
            image = image.to(self.device, self.dtype)
            states = self.model(image, output_hidden_states=True, interpolate_pos_encoding=True).hidden_states
            chosen = torch.cat([states[round(depth * (len(states) - 1))] for depth in _DEPTHS]).float()
            layers = layer_norm(chosen, chosen.shape[2:]).cpu().numpy()
        count = grid[0] * grid[1]  # The class token and any registers come first.
        patches = np.concatenate(layers[:, -count:], axis=1)
        embedding = np.concatenate([layers[-1, 0], layers[-1, -count:].mean(axis=0)])
        return patches.reshape(*grid, -1), embedding[None, None]


def encode_all(request: tuple[Encoding, Sequence[Subject], int], progress: Progress) -> list[Encoded]:
    encoding, subjects, workers = request
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(partial(encode, encoding), subjects))


def encode(encoding: Encoding, subject: Subject) -> Encoded:
    encoder = _loaded(encoding.model)
    grid = encoder.grid(subject.size, encoding.patches)
    try:
        image = encoder.tensor(subject, grid)
    except UnreadableFile as error:
        return error
    patches, embedding = encoder.features(image, grid)
    return Features.of(patches), Embedding.of(embedding)


def load(model: str, progress: Progress) -> None:
    _loaded(model)


def _loaded(model: str) -> Encoder:
    torch.set_num_threads(1)  # One image on each core is faster than all cores on each image.
    with _loading:
        folder = folder_of(model) or fetch(model)
        return _encoder(folder, stamp_of_model(folder))


@lru_cache(maxsize=1)
def _encoder(folder: str, stamp: str) -> Encoder:
    return Encoder(folder)
