"""Provokes what Albumentations and OpenCV raise on bad data."""

import os

import pytest
import torch
from PIL import Image
from torchvision import transforms

from tests.explaining.raising import array, traceback_of, verdict

os.environ.setdefault("NO_ALBUMENTATIONS_UPDATE", "1")
A, cv2 = pytest.importorskip("albumentations"), pytest.importorskip("cv2")
IMAGE = array(8, 9, 3)


def apply(step, image=IMAGE, **more):
    return A.Compose([step])(image=image, **more)


def flip_boxes(boxes, labels):
    boxes_as = A.BboxParams("pascal_voc", label_fields=["labels"])
    return A.Compose([A.HorizontalFlip()], bbox_params=boxes_as)(image=IMAGE, bboxes=boxes, labels=labels)


@pytest.mark.parametrize(
    ("cause", "action"),
    [
        ("size-mismatch", lambda: apply(A.Resize(4, 4), mask=array(8, 8))),
        ("crop-too-large", lambda: apply(A.RandomCrop(16, 16))),
        ("crop-too-large", lambda: apply(A.CenterCrop(16, 16))),
        ("crop-too-large", lambda: apply(A.CropNonEmptyMaskIfExists(16, 16), mask=array(8, 9))),
        ("wrong-image-type", lambda: apply(A.Resize(4, 4), Image.new("L", (2, 2)))),
        ("wrong-image-type", lambda: apply(A.Resize(4, 4), mask=torch.zeros(8, 9))),
        ("wrong-image-type", lambda: A.Compose([A.Resize(4, 4)])(IMAGE)),
        ("wrong-image-type", lambda: cv2.resize(Image.new("L", (2, 2)), (8, 8))),
        ("channel-mismatch", lambda: apply(A.ColorJitter(p=1), array(8, 8, 4))),
        ("channel-mismatch", lambda: apply(A.RandomRain(p=1), array(8, 8))),
        ("channel-mismatch", lambda: cv2.cvtColor(array(8, 8), cv2.COLOR_BGR2GRAY)),
        ("array-dtype", lambda: apply(A.RandomBrightnessContrast(p=1), IMAGE.astype("int64"))),
        ("array-dtype", lambda: cv2.resize(array(4, 4, dtype="int32"), (8, 8))),
        ("array-dtype", lambda: cv2.cvtColor(IMAGE.astype("float64"), cv2.COLOR_BGR2RGB)),
        ("array-dtype", lambda: cv2.equalizeHist(IMAGE)),
        ("operand-mismatch", lambda: cv2.bitwise_and(IMAGE, IMAGE, mask=array(4, 5))),
        ("missing-sample?", lambda: apply(A.Resize(4, 4), None)),
        ("missing-sample?", lambda: cv2.cvtColor(cv2.imread("gone.png"), cv2.COLOR_BGR2RGB)),
        ("missing-sample?", lambda: cv2.resize(IMAGE[20:], (4, 4))),
        ("missing-sample?", lambda: cv2.imread("gone.png")[:, :, ::-1]),
        ("missing-sample?", lambda: cv2.imread("gone.png") / 255),
        ("missing-sample?", lambda: cv2.imdecode(array(0), cv2.IMREAD_COLOR)),
        ("old-transform?", lambda: A.Cutout()),
        ("old-transform?", lambda: exec("from albumentations import IAASharpen")),
        ("old-transform?", lambda: A.RandomResizedCrop(224, 224)),
        ("old-transform?", lambda: transforms.Scale(8)),
        ("wrong-image-type", lambda: transforms.Compose([])(image=IMAGE)),
        ("wrong-image-type", lambda: transforms.Compose([])(IMAGE, IMAGE)),
        ("layer-mismatch?", lambda: torch.zeros(2, 3, 32, 32).view(-1, 784)),
        ("bad-box", lambda: flip_boxes([[1, 1, 20, 5]], [1])),
        ("bad-box", lambda: flip_boxes([[4, 1, 2, 5]], [1])),
        ("box-format", lambda: flip_boxes([[1, 1, 2, 5]], [1, 2])),
    ],
)
def test_errors_on_bad_data(cause, action):
    text = traceback_of(action)
    assert verdict(text) == cause, text
