"""An ordinary DataLoader with the libraries' own transforms. It shares no code with the product."""

import numpy as np
import torch
from PIL import Image
from torch.nn import functional
from torch.utils.data import DataLoader, default_collate
from torchvision import transforms, tv_tensors
from torchvision.transforms import v2

GEOMETRY = ("Resize", "Crop", "Pad", "Flip", "Rotation", "Affine")


class Pairs(torch.utils.data.Dataset):
    def __init__(self, files, code, to_labels=lambda mask: mask, dialect="v1", mode=None):
        self.files, self.to_labels, self.dialect, self.mode = files, to_labels, dialect, mode
        if dialect == "albumentations":
            import albumentations as module
        else:
            module = transforms if dialect == "v1" else v2
        self.steps = eval(f"[{code}]", {**vars(module), "torch": torch})
        self.shapes = {}

    def __len__(self):
        return len(self.files)

    def __getitem__(self, position):
        image, mask = (Image.open(path).copy() for path in self.files[position])
        image, mask = getattr(self, self.dialect)(
            image.convert(self.mode) if self.mode else image, self.to_labels(mask)
        )
        image = (
            image
            if torch.is_tensor(image)
            else transforms.ToTensor()(np.ascontiguousarray(image) if isinstance(image, np.ndarray) else image)
        )
        mask = torch.from_numpy(np.array(mask)).long()
        self.shapes[position] = (tuple(image.shape), tuple(mask.shape))
        return image, mask

    def v1(self, image, mask):
        for step in self.steps:
            image = step(image)
            if any(word in type(step).__name__ for word in GEOMETRY):
                smooth, step.interpolation = getattr(step, "interpolation", None), transforms.InterpolationMode.NEAREST
                mask, step.interpolation = step(mask), smooth
        return image, mask

    def v2(self, image, mask):
        for step in self.steps:
            image = step(image)
            if any(word in type(step).__name__ for word in GEOMETRY):
                mask = step(mask) if getattr(step, "padding_mode", "") == "reflect" else _as_mask(step, mask)
        return image, mask

    def albumentations(self, image, mask):
        sample = {"image": np.array(image), "mask": np.array(mask)}
        for step in self.steps:
            sample = step(**sample)
        return sample["image"], sample["mask"]


def _as_mask(step, mask):
    return transforms.functional.to_pil_image(step(tv_tensors.Mask(mask)).as_subclass(torch.Tensor))


def padding(samples):
    height, width = (max(image.shape[axis] for image, _ in samples) for axis in (1, 2))
    padded = []
    for image, mask in samples:
        sides = (0, width - image.shape[2], 0, height - image.shape[1])
        padded.append((functional.pad(image, sides), functional.pad(mask, (0, 0) * (mask.ndim - 2) + sides, value=255)))
    return default_collate(padded)


def real_failures(dataset, batch_size, classes, drop_last=False, order=None, collate=None, loss="cross-entropy"):
    """The number of batches, and the error of each that fails."""
    loader = DataLoader(dataset, batch_size, sampler=order, drop_last=drop_last, collate_fn=collate)
    batches, errors = iter(loader), {}
    for number in range(len(loader)):
        try:
            images, targets = next(batches)
            logits = torch.zeros(len(images), classes, *images.shape[2:])
            if loss == "bce":
                functional.binary_cross_entropy_with_logits(logits[:, 0], targets.float())
            else:
                functional.cross_entropy(logits, targets, ignore_index=255)
        except Exception as error:
            errors[number] = f"{type(error).__name__}: {error}"
    return len(loader), errors
