"""Users posted these messages in public issue threads. The causes are model-labelled, from what the threads say."""

import pytest

from tests.explaining.raising import verdict

POSTED = {
    "matterport/Mask_RCNN 1819": (
        "outside-image?",
        "    mask[rr, cc, i] = 1\nIndexError: index 821 is out of bounds for axis 0 with size 821",
    ),
    "PaddlePaddle/PaddleDetection 4267": (
        "empty-dataset",
        "AssertionError: not found any coco record in dataset/COCO/annotations/train.json",
    ),
    "jakeret/tf_unet 271": (
        "target-shape?",
        "ValueError: Cannot feed value of shape (4, 480, 480, 3) for Tensor 'y:0', which has shape '(?, ?, ?, 2)'",
    ),
    "milesial/Pytorch-UNet 202": ("missing-file", "AssertionError: Either no mask or multiple masks found for the ID"),
    "sainatarajan/U-Net 4": (
        "missing-file",
        r"FileNotFoundError: [Errno 2] No such file or directory: './data/train/labels/images\\0.png'",
    ),
    "milesial/Pytorch-UNet 113": (
        "target-shape",
        "ValueError: Target size (torch.Size([1, 3, 600, 250])) must be the same as input size "
        "(torch.Size([1, 1, 600, 250]))",
    ),
    "jakeret/tf_unet 198": ("unreadable-file", "cannot identify image file '/home/tf_unet/data/train/47.tif'"),
    "jakeret/tf_unet 108": ("empty-dataset", "AssertionError: No training files"),
    "zonasw/unet-nested-multiple-classification 1": (
        "device-side-assert?",
        "RuntimeError: CUDA error: device-side assert triggered",
    ),
    "CSAILVision/semantic-segmentation-pytorch 107": (
        "target-out-of-range",
        "block: [0,0,0], thread: [381,0,0] Assertion `t >= 0 && t < n_classes` failed.",
    ),
    "meetps/pytorch-semseg 119": (
        "channel-mismatch?",
        '    img, mask = Image.fromarray(img, mode="RGB"), Image.fromarray(mask, mode="L")\n'
        "ValueError: not enough image data",
    ),
    "CSAILVision/semantic-segmentation-pytorch 181": (
        "gpu-fault?",
        "RuntimeError: cuDNN error: CUDNN_STATUS_NOT_INITIALIZED",
    ),
    "tensorflow/models 8138": (
        "target-out-of-range",
        "assertion failed: [`labels` out of bound] [Condition x < y did not hold element-wise:]",
    ),
    "qiaoguan/Person-reid-GAN-pytorch 4": (
        "crop-too-large?",
        "ValueError: empty range for randrange() (0,-111, -111)",
    ),
    "microsoft/human-pose-estimation.pytorch 116": (
        "missing-file?",
        "ValueError: Fail to read data/mpii/images/005808361.jpg",
    ),
    "amdegroot/ssd.pytorch 224": (
        "no-objects?",
        "    img, boxes, labels = self.transform(img, target[:, :4], target[:, 4])\n"
        "IndexError: too many indices for array",
    ),
    "NVlabs/DiscoBox 14": ("no-objects?", "IndexError: index 0 is out of bounds for dimension 0 with size 0"),
    "chengchunhsu/EveryPixelMatters 3": ("no-objects?", "ValueError: bbox should have 2 dimensions, got 1"),
    "qubvel-org/segmentation_models.pytorch 323": (
        "target-dtype",
        "RuntimeError: one_hot is only applicable to index tensor.",
    ),
    "kaylode/theseus 12": (
        "operand-mismatch",
        "RuntimeError: The size of tensor a (6750208) must match the size of tensor b (65536) at non-singleton "
        "dimension 1",
    ),
    "Oslandia/deeposlandia 129": (
        "truncated-file?",
        "TypeError: float() argument must be a string or a number, not 'PngImageFile'",
    ),
    "junyanz/pytorch-CycleGAN-and-pix2pix 645": (
        "truncated-file",
        'PackBitsDecode: Not enough data for scanline 208.\nTraceback (most recent call last):\n  File "PIL/'
        'TiffImagePlugin.py", line 1168, in _load_libtiff\n    raise IOError(err)\nOSError: -2',
    ),
    "facebookresearch/detectron2 1885": ("bad-exif?", "SyntaxError: not a TIFF file (header b'' not valid)"),
    "eg4000/SKU110K_CVPR19 23": ("truncated-file", "OSError: image file is truncated"),
    "huggingface/transformers 16692": (
        "operand-mismatch",
        "ValueError: operands could not be broadcast together with shapes",
    ),
    "huggingface/blog 387": (
        "wrong-image-type",
        "ValueError: Images must of type `PIL.Image.Image`, `np.ndarray` or\n`torch.Tensor` (single example)",
    ),
}


@pytest.mark.parametrize("thread", POSTED)
def test_a_posted_message(thread):
    cause, text = POSTED[thread]
    assert verdict(text) == cause
