"""Generated code, run with real transforms. Each image shows its own labels, so any slip between the two is seen."""

import os
import pickle
import sys
import warnings

import numpy as np
import pytest

import inspector
from tests.exporting.samples import imported
from tests.files import photo, save, write_pairs

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"
torch = pytest.importorskip("torch")
v1, v2 = (pytest.importorskip(f"torchvision.{name}") for name in ("transforms", "transforms.v2"))
tv_tensors = pytest.importorskip("torchvision.tv_tensors")

SIZE = (32, 48)
IMAGENET = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
# Class n is the color whose channel n is bright. No class is black, as padding is.
COLORS = (np.eye(3) * 180 + 50).astype(np.uint8)
LABELS = np.zeros(SIZE, np.uint8)
LABELS[:12, 20:], LABELS[16:, :16] = 1, 2
GEOMETRY = [
    "v2.RandomHorizontalFlip(1)",
    "v2.RandomCrop(24)",
    "v2.RandomCrop(56, pad_if_needed=True)",
    "v2.CenterCrop((41, 40))",
    "v2.Resize((64, 64))",
    "v2.RandomResizedCrop(40, scale=(0.5, 1))",
    "v2.RandomRotation((30, 60), expand=True)",
    "v2.RandomAffine(30, translate=(0.2, 0.2))",
    "v2.Pad(5)",
    "A.HorizontalFlip(p=1)",
    "A.RandomCrop(24, 24)",
    "A.Resize(64, 64)",
    "A.Rotate((30, 60), p=1)",
    "A.PadIfNeeded(56, 56)",
    "A.RandomRotate90(p=1)",
]


def built(code, **names):
    if "A." in code:
        names["A"] = pytest.importorskip("albumentations", reason="needs Albumentations, from the peers extra")
    return eval(code, {"v1": v1, "v2": v2, "torch": torch, "tv_tensors": tv_tensors, "IMAGENET": IMAGENET, **names})


def script_of(source, **options):
    return imported(inspector.export(source, source.with_name("out"), **options).out / "dataset.py")


def restored(script, image):
    return image.permute(1, 2, 0).numpy() * np.array(script.STD) + script.MEAN


def assert_aligned(pixels, mask, fill=255):
    """Wherever a pixel is purely a class's color or padding, but for the odd one at a border."""
    mask, distances = np.asarray(mask), np.abs(pixels[:, :, None] - np.vstack([COLORS / 255, [0, 0, 0]])).max(axis=3)
    is_pure = distances.min(axis=2) < 0.03
    shown = np.array([0, 1, 2, fill])[distances.argmin(axis=2)]
    assert is_pure.mean() > 0.8
    assert (shown != mask)[is_pure].mean() < 0.02


@pytest.fixture
def source(tmp_path):
    return write_pairs(tmp_path / "in", {"a": LABELS}, {"a": COLORS[LABELS]})


@pytest.fixture
def masks(source):
    return script_of(source)


@pytest.mark.filterwarnings("error:The transform seems")
@pytest.mark.parametrize("composed", [False, True])
@pytest.mark.parametrize("code", GEOMETRY)
def test_the_mask_moves_with_the_image_and_is_padded_with_ignore(masks, code, composed):
    torch.manual_seed(0)
    library = code.partition(".")[0]
    image, mask = masks.ExportedDataset(transform=built(f"{library}.Compose([{code}])" if composed else code))[0]
    assert (type(image), image.dtype, type(mask), mask.dtype) == (torch.Tensor, torch.float32, torch.Tensor, torch.long)
    assert_aligned(restored(masks, image), mask)


@pytest.mark.parametrize("code", GEOMETRY)
def test_the_copied_code_moves_the_mask_and_pads_it_as_the_library_does(source, code):
    torch.manual_seed(0)
    exec(inspector.simulate(source, code).code(), script := {})
    image, mask = script["Samples"]()[0]
    assert_aligned(image.permute(1, 2, 0).numpy(), mask, fill=0)


@pytest.mark.parametrize(
    "code",
    [
        "v2.ToTensor(), v2.Normalize(*IMAGENET), v2.ColorJitter(brightness=(1, 1.001))",
        "A.Normalize(*IMAGENET), A.RandomBrightnessContrast(0.001, 0.001, p=1)",
    ],
)
def test_the_copied_code_normalizes_last(source, code):
    exec(inspector.simulate(source, code.replace("*IMAGENET", str(IMAGENET)[1:-1])).code(), script := {})
    image, _ = script["Samples"]()[0]
    np.testing.assert_allclose(image.permute(1, 2, 0), (COLORS[LABELS] / 255 - IMAGENET[0]) / IMAGENET[1], atol=0.03)


@pytest.mark.parametrize(
    "code", ["v2.Pad(5, fill={tv_tensors.Mask: 2, 'others': 0})", "A.PadIfNeeded(56, 56, fill_mask=2)"]
)
def test_a_fill_that_is_named_is_kept(masks, code):
    image, mask = masks.ExportedDataset(transform=built(code))[0]
    assert_aligned(restored(masks, image), mask, fill=2)


def test_the_users_transform_is_left_as_it_was_and_can_be_set_later(masks, monkeypatch):
    dataset, pad = masks.ExportedDataset(), v2.Compose([v2.Pad(1), v2.CenterCrop(60)])
    dataset.transform = pad
    monkeypatch.setitem(sys.modules, "dataset", masks)  # Workers that are spawned get a pickled copy.
    assert pickle.loads(pickle.dumps(dataset))[0][1][0, 0] == 255
    assert pad(tv_tensors.Mask(LABELS))[0, 0] == 0


@pytest.mark.filterwarnings("error:The transform seems")
@pytest.mark.parametrize(
    "code",
    [
        "v2.ColorJitter(brightness=(1, 1.001))",
        "v2.Compose([v2.ToImage(), v2.ToDtype(torch.float32, scale=True)])",
        "v2.ToDtype(torch.float32)",
        "v2.ToDtype(torch.uint8)",
        "v2.ToPILImage()",
        "v2.ToTensor()",
        "v2.PILToTensor()",
        "A.RandomBrightnessContrast(0.001, 0.001, p=1)",
        "A.Compose([A.ToFloat(), A.ToTensorV2()])",
        "A.Compose([A.ToTensorV2()])",
        "lambda image, mask: (image, mask)",
    ],
)
def test_color_steps_and_conversions_meet_pixels_that_are_not_normalized(masks, code):
    image, mask = masks.ExportedDataset(transform=built(code))[0]
    np.testing.assert_allclose(restored(masks, image), COLORS[LABELS] / 255, atol=0.01)
    assert np.array_equal(mask, LABELS)


@pytest.mark.parametrize(
    "code",
    [
        "v2.Normalize(*IMAGENET)",
        "v2.Compose([v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize(*IMAGENET)])",
        "v2.Compose([v2.ToDtype(torch.float32), v2.Normalize(*(255 * torch.tensor(IMAGENET)).tolist())])",
        "v2.Compose([v2.ToTensor(), v2.Normalize(*IMAGENET)])",
        "A.Compose([A.Normalize(), A.ToTensorV2()])",
        "A.Compose([A.ToFloat(), A.Normalize(max_pixel_value=1)])",
    ],
)
def test_a_transform_that_normalizes_is_the_only_one_to(masks, code):
    image, _ = masks.ExportedDataset(transform=built(code))[0]
    np.testing.assert_allclose(image.permute(1, 2, 0), (COLORS[LABELS] / 255 - IMAGENET[0]) / IMAGENET[1], atol=1e-4)


@pytest.mark.parametrize("rescale", [v2.Normalize(*IMAGENET), lambda image: image / 255, lambda image: image * 255])
def test_a_function_that_rescales_is_warned_of(masks, rescale):
    def function(image, mask):
        return rescale(image), mask

    with pytest.warns(UserWarning, match="normalize=False"):
        masks.ExportedDataset(transform=function)[0]
    with warnings.catch_warnings(action="error"):
        image, _ = masks.ExportedDataset(transform=function, normalize=False)[0]
    np.testing.assert_allclose(image, rescale(torch.tensor(COLORS[LABELS] / 255).permute(2, 0, 1)), rtol=1e-4)


@pytest.mark.parametrize("code", ["image.flip(-1), mask.flip(-1)", "v2.RandomHorizontalFlip(1)(image, mask)"])
def test_a_function_moves_both(masks, code):
    image, mask = masks.ExportedDataset(transform=built(f"lambda image, mask: ({code})"))[0]
    assert np.array_equal(mask, LABELS[:, ::-1])
    assert_aligned(restored(masks, image), mask)


@pytest.mark.parametrize(
    "code", ["v1.RandomHorizontalFlip()", "v1.Compose([v1.Resize(8)])", "v2.Compose([v1.Resize(8)])"]
)
def test_v1_is_refused_where_two_things_must_move(masks, code):
    with pytest.raises(TypeError, match=r"torchvision\.transforms\.v2"):
        masks.ExportedDataset(transform=built(code))


def test_a_class_of_the_users_may_wrap_a_pipeline(masks):
    class Joint:
        transforms = v2.Compose([v2.RandomHorizontalFlip(1)])

        def __call__(self, image, mask):
            return self.transforms(image, mask)

    image, mask = masks.ExportedDataset(transform=Joint())[0]
    assert np.array_equal(mask, LABELS[:, ::-1])
    assert_aligned(restored(masks, image), mask)


def test_each_view_of_an_image_is_normalized(tmp_path):
    script = script_of(save(tmp_path / "in/a.png", photo(SIZE)).parent)
    views = script.ExportedDataset(transform=v1.FiveCrop(8))[0]
    np.testing.assert_allclose(restored(script, views[0]), photo(SIZE)[:8, :8] / 255, atol=1e-4)


def test_deep_images_are_not_divided_by_255(tmp_path):
    pixels = LABELS.astype(np.uint16) * 20_000
    script = script_of(write_pairs(tmp_path / "in", {"a": LABELS}, {"a": pixels}))
    with pytest.raises(ValueError, match="max_pixel_value=1"):
        script.ExportedDataset(transform=built("A.Normalize(0.5, 0.5)"))
    image, _ = script.ExportedDataset(transform=built("A.HorizontalFlip(p=1)"))[0]
    np.testing.assert_allclose(restored(script, image)[..., 0] * script.SCALE, pixels[:, ::-1], atol=1)


@pytest.mark.parametrize(
    "code",
    [
        "v1.Compose([v1.RandomHorizontalFlip(1), v1.ToTensor(), v1.Normalize(mean, std)])",
        "v1.Compose([v1.RandomHorizontalFlip(1), v1.ToTensor()])",
        "v1.Compose([v1.ToPILImage(), v1.RandomHorizontalFlip(1), v1.ToTensor()])",
        "v1.RandomHorizontalFlip(1)",
        "v2.Compose([v2.RandomHorizontalFlip(1), v2.ColorJitter(brightness=(1, 1.001))])",
        "A.Compose([A.HorizontalFlip(p=1), A.Normalize(mean, std), A.ToTensorV2()])",
        "lambda image: image.flip(-1)",
    ],
)
def test_class_folders_take_any_library(tmp_path, code):
    save(tmp_path / "in/cat/a.png", photo(SIZE))
    save(tmp_path / "in/dog/b.png", photo(SIZE, 1))
    script = script_of(tmp_path / "in")
    image, label = script.ExportedDataset(transform=built(code, mean=script.MEAN, std=script.STD))[1]
    np.testing.assert_allclose(restored(script, image), photo(SIZE, 1)[:, ::-1] / 255, atol=0.01)
    assert label == 1


def pictures(root, scale):
    for name in "ab":
        save(root / f"LR/{name}.png", COLORS[LABELS])
        save(root / f"HR/{name}.png", COLORS[LABELS].repeat(scale, 0).repeat(scale, 1))
    out = inspector.export(inspector.open(root, target_format="image"), root.with_name("out")).out
    return imported(out / "dataset.py")


@pytest.mark.parametrize("code", GEOMETRY)
def test_a_picture_moves_with_its_image(tmp_path, code):
    image, target = pictures(tmp_path / "in", 1).ExportedDataset(transform=built(code))[0]
    np.testing.assert_allclose(image, target, atol=1e-5)


@pytest.mark.parametrize(
    "code",
    [
        "v2.Compose([v2.RandomVerticalFlip(1), v2.RandomInvert(1)])",
        "A.Compose([A.VerticalFlip(p=1), A.InvertImg(p=1), A.ToTensorV2()])",
    ],
)
def test_a_larger_picture_gets_the_flip_and_not_the_colors(tmp_path, code):
    script = pictures(tmp_path / "in", 2)
    image, target = script.ExportedDataset(transform=built(code))[0]
    np.testing.assert_allclose(restored(script, image), 1 - COLORS[LABELS][::-1] / 255, atol=1e-4)
    np.testing.assert_allclose(restored(script, target)[::2, ::2], COLORS[LABELS][::-1] / 255, atol=1e-4)


@pytest.mark.parametrize("code", ["v2.CenterCrop(8)", "v2.Resize(8)", "A.RandomCrop(8, 8)"])
def test_a_step_that_would_part_pictures_of_two_scales_is_refused(tmp_path, code):
    with pytest.raises(ValueError, match="aligned"):
        pictures(tmp_path / "in", 2).ExportedDataset(transform=built(code))[0]


# Each has the green block of the image as its box. With its columns come x1, y1, x2 and y2 in pixels.
TABLES = {
    "id,x,y,w,h\n7,20,0,28,12": lambda x, y, w, h, size: (x, y, x + w, y + h),
    "id,x1,y1,x2,y2\n7,20,0,48,12": lambda x1, y1, x2, y2, size: (x1, y1, x2, y2),
    "id,cx,cy,w,h\n7,0.708333,0.1875,0.583333,0.375": lambda x, y, w, h, size: (
        np.array([x - w / 2, y - h / 2, x + w / 2, y + h / 2]) * (size[::-1] * 2)
    ),
}


def boxes(root, *tables):
    for name, table in enumerate(tables):
        save(root / f"s{name}.png", COLORS[LABELS]).with_suffix(".csv").write_text(table)
    return script_of(root)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "code",
    [
        "v2.Compose([v2.RandomHorizontalFlip(1), v2.Pad(4), v2.Resize((80, 56)), v2.SanitizeBoundingBoxes()])",
        "v2.CenterCrop(24)",
        "v2.RandomRotation((90, 90), expand=True)",
        "A.VerticalFlip(p=1)",
        "A.Compose([A.CenterCrop(24, 24), A.Resize(48, 24)], bbox_params=A.BboxParams('yolo', label_fields=['kind']))",
    ],
)
def test_boxes_move_with_the_image(tmp_path, table, code):
    script = boxes(tmp_path / "in", table, table.partition("\n")[0])
    (image, (box,)), (_, none) = script.ExportedDataset(transform=built(code))
    rows, columns = np.nonzero(restored(script, image)[..., 1] > 0.55)
    green = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
    np.testing.assert_allclose(TABLES[table](*box[1:].tolist(), tuple(image.shape[1:])), green, atol=1)
    assert (box[0], none.shape) == (7, (0, 5))


@pytest.mark.parametrize("code", ["v2.CenterCrop(8)", "A.CenterCrop(8, 8)"])
def test_a_box_that_is_cut_away_is_dropped(tmp_path, code):
    script = boxes(tmp_path / "in", *["id,x,y,w,h\n1,0,0,4,4\n2,22,14,2,2"] * 2)
    np.testing.assert_allclose(script.ExportedDataset(transform=built(code))[0][1], [[2, 2, 2, 2, 2]], atol=1e-4)


def test_tables_of_several_forms_are_refused(tmp_path):
    script = boxes(tmp_path / "in", *list(TABLES)[:2])
    with pytest.raises(ValueError, match="tables differ"):
        script.ExportedDataset(transform=v2.RandomHorizontalFlip())
    assert script.ExportedDataset(transform=lambda image, table: (image, table))[0][1].tolist() == [[7, 20, 0, 28, 12]]
