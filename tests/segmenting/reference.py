"""SAM 2 as transformers' own manual runs it, with its processor before and after."""

import numpy as np
import torch
from transformers import Sam2ImageProcessor, Sam2Model, Sam2Processor


class Reference:
    def __init__(self, folder, picture):
        self.model, self.size = Sam2Model.from_pretrained(folder).eval(), picture.shape[:2]
        self.side = self.model.config.prompt_encoder_config.image_size
        self.processor = Sam2Processor(Sam2ImageProcessor(size={"height": self.side, "width": self.side}))
        pixels = self.processor(images=picture, return_tensors="pt").pixel_values
        self.embeddings = self.model.get_image_embeddings(pixels)

    def inputs(self, prompt):
        """The processor scales a pixel's corner, and the model adds half of its own pixel. We aim at the center."""
        half = np.array(self.size) / self.side / 2
        points, places = prompt.positive + prompt.negative, {}
        if points:
            places["input_points"] = [[(np.array(points) + 0.5 - half)[:, ::-1].tolist()]]
            places["input_labels"] = [[[1] * len(prompt.positive) + [0] * len(prompt.negative)]]
        if prompt.box:
            places["input_boxes"] = [[(np.reshape(prompt.box, (2, 2)) - half)[:, ::-1].ravel().tolist()]]
        inputs = dict(self.processor(original_sizes=[list(self.size)], return_tensors="pt", **places))
        del inputs["original_sizes"]
        if prompt.logits is not None:
            inputs["input_masks"] = torch.tensor(prompt.logits)[None, None]
        return inputs | {"image_embeddings": self.embeddings}

    @torch.inference_mode()
    def masks(self, prompt, size, several=False):
        """Returns the masks and their scores, best first."""
        output = self.model(**self.inputs(prompt), multimask_output=several)
        scores, order = output.iou_scores[0, 0].sort(descending=True)
        return self.processor.post_process_masks(output.pred_masks, [size])[0][0, order].numpy(), scores.tolist()
