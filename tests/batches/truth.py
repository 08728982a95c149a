"""An ordinary DataLoader with torchvision's transforms on Pillow images. It shares no code with the product."""

import numpy as np
import torch
from PIL import Image
from torch.utils.data import DataLoader
from torchvision import transforms

GEOMETRY = ("Resize", "CenterCrop", "RandomCrop", "Pad", "RandomHorizontalFlip", "RandomVerticalFlip")


class Pairs(torch.utils.data.Dataset):
    def __init__(self, files, code, to_labels=lambda mask: mask):
        self.files, self.to_labels = files, to_labels
        self.steps = eval(f"[{code}]", vars(transforms))

    def __len__(self):
        return len(self.files)

    def __getitem__(self, position):
        image, mask = (Image.open(path).copy() for path in self.files[position])
        mask = self.to_labels(mask)
        for step in self.steps:
            image = step(image)
            if isinstance(step, transforms.Resize):
                mask = transforms.Resize(step.size, transforms.InterpolationMode.NEAREST, step.max_size)(mask)
            elif type(step).__name__ in GEOMETRY:
                mask = step(mask)
        return image if torch.is_tensor(image) else transforms.ToTensor()(image), torch.from_numpy(
            np.array(mask)
        ).long()


def real_failures(dataset, batch_size, classes, drop_last=False):
    """The number of batches, and the error of each that fails."""
    loader = DataLoader(dataset, batch_size, drop_last=drop_last)
    batches, errors = iter(loader), {}
    for number in range(len(loader)):
        try:
            images, targets = next(batches)
            torch.nn.functional.cross_entropy(
                torch.zeros(len(images), classes, *images.shape[2:]), targets, ignore_index=255
            )
        except Exception as error:
            errors[number] = f"{type(error).__name__}: {error}"
    return len(loader), errors
