"""This module runs SAM 2: its encoder once for a picture, and its decoder for each click."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import interpolate
from transformers import Sam2Model
from transformers.image_utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD

from inspector.basics.errors import InspectorError, reason
from inspector.basics.values import Array
from inspector.devices import device_named, fastest_dtype
from inspector.devices.faults import explained_faults
from inspector.reviewing.models import CLICK_MODEL
from inspector.segmenting.messages import Question

_MODEL_TYPES = ("sam2", "sam2_video")


class Model:
    def __init__(self, folder: str, before_layer: Callable[[], None]) -> None:
        """The encoder calls `before_layer` all along its way, which may raise to stop it."""
        self.device = device_named("auto")
        self.dtype = fastest_dtype(self.device)
        with explained_faults(self.device):
            self.network = _loaded(folder).eval().to(self.device)
        self._side: int = self.network.config.prompt_encoder_config.image_size
        for layer in self.network.vision_encoder.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.register_forward_pre_hook(lambda *_: before_layer())

    @torch.inference_mode()
    def embeddings(self, pixels: Array) -> list[Tensor]:
        image = torch.tensor(pixels).permute(2, 0, 1)[None]
        image = interpolate(image, (self._side, self._side), mode="bilinear", antialias=True) / 255
        mean, deviation = (torch.tensor(own).view(3, 1, 1) for own in (IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD))
        # The decoder stays in float32: bfloat16 saves it little time, and costs it some accuracy.
        with explained_faults(self.device), torch.autocast("cpu", enabled=self.dtype == torch.bfloat16):
            levels = self.network.get_image_embeddings(((image - mean) / deviation).to(self.device))
            return [level.float() for level in levels]

    @torch.inference_mode()
    def answers(self, embeddings: list[Tensor], question: Question) -> list[tuple[Array, float]]:
        """Returns the logits and the score of each mask, best first."""
        with explained_faults(self.device):
            output = self.network(image_embeddings=embeddings, **self._inputs(question))
            logits, scores = output.pred_masks[0, 0].cpu().numpy(), output.iou_scores[0, 0].tolist()
        return sorted(zip(logits, scores, strict=True), key=lambda answer: -answer[1])

    def _inputs(self, question: Question) -> dict[str, Tensor | bool]:
        def tensor(values: Array, dtype: torch.dtype = torch.float32) -> Tensor:
            return torch.tensor(values[None, None], dtype=dtype, device=self.device)

        # A lone click may mean a shirt or the person in it.
        is_lone = len(question.points) == 1 and question.corners is None and question.logits is None
        inputs: dict[str, Tensor | bool] = {"multimask_output": is_lone}
        # The model adds half a pixel to each place.
        if len(question.points):
            inputs["input_points"] = tensor(question.points * self._side - 0.5)
            inputs["input_labels"] = tensor(question.labels, torch.int64)
        if question.corners is not None:
            inputs["input_boxes"] = tensor(question.corners.ravel() * self._side - 0.5)
        if question.logits is not None:
            inputs["input_masks"] = tensor(question.logits)
        return inputs


def _loaded(folder: str) -> Sam2Model:
    try:
        if Sam2Model.config_class.get_config_dict(folder)[0].get("model_type") not in _MODEL_TYPES:
            raise InspectorError(f"The model in {folder} is no SAM 2. Use one like {CLICK_MODEL}.")
        network, report = Sam2Model.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True
        )
    except InspectorError:
        raise
    except Exception as error:  # Transformers, safetensors and torch each raise their own.
        cause = reason(error).splitlines()[0].rstrip(".")
        raise InspectorError(f"Cannot load the model in {folder}: {cause}. Download it again.") from error
    if missing := report["missing_keys"]:  # Transformers would fill them at random.
        raise InspectorError(f"Cannot load the model in {folder}: it lacks {min(missing)}. Download it again.")
    return network
