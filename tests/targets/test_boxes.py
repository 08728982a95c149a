"""Boxes in batches, under transforms and in exports."""

import csv
import runpy

import numpy as np
import pytest
import torch
from torchvision import ops

import inspector
from inspector.batches.run.collation import Collator
from inspector.batches.run.samples import loaded_batches, transform
from tests.files import cli, photo, read
from tests.targets.samples import (
    SIZE,
    assert_the_run_agrees,
    blocks,
    findings,
    planes_of,
    request_of,
    script,
    write_tables,
    write_yuv,
)

CPU = torch.device("cpu")
PAINTED = np.pad(np.full((14, 22, 3), 255, np.uint8), ((14, 20), (16, 26), (0, 0)))
GEOMETRY = [
    "Resize((30, 90))",
    "Resize(70)",
    "CenterCrop((20, 80))",
    "RandomCrop(30)",
    "RandomCrop(70, padding=2, pad_if_needed=True)",
    "Pad((1, 5, 9, 13), padding_mode='edge')",
    "RandomCrop(40, padding=3, padding_mode='reflect')",
    "RandomResizedCrop(40, scale=(0.5, 1))",
    "RandomHorizontalFlip(), ColorJitter(0.1), RandomVerticalFlip()",
    "RandomRotation(40)",
    "RandomRotation(40, expand=True)",
    "RandomAffine(20, translate=(0.1, 0.1), scale=(0.8, 1.1), shear=10)",
    "RandomPerspective(0.3)",
    "v2.RandomResize(40, 80)",
    "v2.RandomShortestSize([40, 60])",
    "v2.ScaleJitter((60, 60), (0.7, 1.3))",
    "A.Resize(30, 90), A.HorizontalFlip(), A.VerticalFlip()",
    "A.LongestMaxSize(80), A.PadIfNeeded(90, 90), A.RandomCrop(60, 60)",
    "A.SmallestMaxSize(60), A.CenterCrop(40, 30, p=0.5)",
    "A.RandomResizedCrop((40, 40), scale=(0.5, 1))",
    "A.RandomRotate90()",
    "A.Rotate(40)",
    "A.ShiftScaleRotate()",
]


def first_tensors(simulation):
    request = request_of(simulation)
    ((_, loaded),) = loaded_batches(request, CPU)
    return transform(loaded, request, CPU)


def painted_box(plane):
    rows, columns = np.nonzero(np.asarray(plane) > 0.5)
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def test_frames_with_tables_of_blocks_from_the_error_to_a_loss_over_every_sample(tmp_path):
    root, frames = tmp_path / "data", [planes_of(SIZE, seed=seed) for seed in range(2)]
    for at, count in enumerate((2, 5)):
        write_yuv(root / f"{at}_64x48_37.yuv", frames[at]).with_suffix(".csv").write_text(blocks(count))
    assert findings(cli("simulate", root, "--batch-size", 1)[1])["ragged-target"]["severity"] == "warning"
    status, result = cli("simulate", root, "--batch-size", 2)
    assert (status, result["first_failure"]["code"], result["fixes"][0]["passes"]) == (1, "ragged-target", True)
    assert result["fixes"][0]["options"] == {"collate": "pad"}
    status, result = cli("simulate", root, "--collate", "pad", "--run", "--device", "cpu")
    assert (status, result["first_batch"]) == (0, {"images": [2, 1, 48, 64], "boxes": [2, 5, 4], "valid": [2, 5]})

    names = script(root, "--collate", "pad")
    ((images, boxes, valid),) = names["loader"]
    assert np.array_equal((images[:, 0] * 1023).round(), [planes[0] for planes in frames])
    assert (boxes.shape, valid.sum(), boxes[1, 4].tolist()) == ((2, 5, 4), 7, [32, 16, 16, 12])
    predictions = torch.full_like(boxes, -1, requires_grad=True)
    names["masked_loss"](predictions, boxes, valid).backward()
    assert (predictions.grad != 0).all(dim=2).tolist() == [[True] * 2 + [False] * 3, [True] * 5]


@pytest.mark.parametrize("steps", ["ToTensor(), Normalize([0.5], [0.5])", "A.Normalize(0.5, 0.5)"])
def test_deep_frames_are_predicted_as_run_and_normalized_by_their_own_range(tmp_path, steps):
    if steps.startswith("A."):
        pytest.importorskip("albumentations", reason="needs Albumentations, from the peers extra")
    root, planes = tmp_path / "data", planes_of(SIZE)
    write_yuv(root / "a_64x48.yuv", planes).with_suffix(".csv").write_text(blocks(2))
    assert_the_run_agrees(inspector.simulate(root, steps))
    image, _ = script(root, "--transforms", steps)["Samples"]()[0]
    assert np.allclose(image[0], planes[0] / 1023 * 2 - 1, atol=1e-5)


def test_regions_equal_roi_align_in_the_run_and_in_the_code(tmp_path):
    root = write_tables(tmp_path / "data", [blocks(2), "", blocks(3)])
    simulation = inspector.simulate(root, collate="rois", roi_size="7x5")
    run = Collator(simulation.setup.loader, 255, "boxes")(first_tensors(simulation))
    images = torch.from_numpy(np.stack([photo(SIZE, at) for at in range(3)])).permute(0, 3, 1, 2) / 255
    boxes = [torch.tensor([[8.0 * k, 4 * k, 8 * k + 16, 4 * k + 12] for k in range(n)]).view(-1, 4) for n in (2, 0, 3)]
    truth = ops.roi_align(images, boxes, (7, 5), aligned=True)
    names = script(root, "--collate", "rois", "--roi-size", "7x5")
    ((batch, rois),) = names["loader"]
    for crops, shares, indices in [
        (run["crops"], run["boxes"], run["box_indices"]),
        (names["crops_of"](batch, rois), *names["for_tensorflow"](batch, rois)),
    ]:
        torch.testing.assert_close(crops, truth)
        assert (indices.tolist(), indices.dtype) == ([0, 0, 2, 2, 2], torch.int32)
        assert shares[1].tolist() == pytest.approx([4 / 48, 8 / 64, 16 / 48, 24 / 64])
    rois[0, 0] = 3
    with pytest.raises(ValueError, match="index"):
        names["crops_of"](batch, rois)


def test_an_index_column_past_the_batch_is_a_warning(tmp_path):
    root = write_tables(tmp_path, ["batch_index,x,y,w,h\n2,0,0,8,8"] * 2)
    assert (
        findings(cli("simulate", root, "--collate", "rois", "--batch-size", 2)[1])["bad-box"]["severity"] == "warning"
    )
    assert "bad-box" not in findings(cli("simulate", root, "--collate", "rois", "--batch-size", 3)[1])


@pytest.mark.parametrize("collate", ["stack", "pad", "list", "bucket", "rois"])
@pytest.mark.parametrize("steps", ["", "RandomCrop(20)", "v2.RandomResize(20, 40)"])
def test_the_prediction_equals_the_run_and_the_code_runs(tmp_path, collate, steps):
    root = write_tables(tmp_path / "data", [blocks(2), blocks(5), "", "", blocks(3), blocks(3), blocks(1), "1,1,0,0"])
    assert_the_run_agrees(inspector.simulate(root, steps, collate=collate, batch_size=2))
    assert len(list(script(root, "--transforms", steps, "--collate", collate, "--batch-size", 2)["loader"])) == 4


@pytest.mark.parametrize("steps", GEOMETRY)
def test_boxes_follow_a_painted_rectangle(tmp_path, steps):
    if steps.startswith("A."):
        pytest.importorskip("albumentations", reason="needs Albumentations, from the peers extra")
    root = write_tables(tmp_path / "data", ["id,x,y,w,h\n7,16,14,22,14"] * 6, PAINTED)
    names = script(root, "--transforms", steps)
    torch.manual_seed(0)
    getattr(names["transform"], "set_random_seed", int)(0)
    run = [(one.image, one.target) for one in first_tensors(inspector.simulate(root, steps)).values()]
    for image, rows in [*run, *(names["Samples"]()[at] for at in range(6))]:
        assert names["corners_of"](rows)[0].tolist() == pytest.approx(painted_box(image[0]), abs=1.6)
        assert rows[0, 0] == 7


def test_a_box_that_a_crop_cuts_away_is_not_valid(tmp_path):
    root = write_tables(tmp_path / "data", ["x,y,w,h\n0,0,8,8\n28,20,8,8"])
    simulation = inspector.simulate(root, "CenterCrop(16)", collate="pad")
    run = Collator(simulation.setup.loader, 255, "boxes")(first_tensors(simulation))
    ((*_, valid),) = script(root, "--transforms", "CenterCrop(16)", "--collate", "pad")["loader"]
    assert run["valid"].tolist() == valid.tolist() == [[False, True]]


@pytest.mark.parametrize("size", [(32, 32), (20, 90)])
@pytest.mark.parametrize("fit", ["pad", "stretch", "crop", "tile"])
def test_exported_boxes_follow_a_painted_rectangle(tmp_path, fit, size):
    root, out = write_tables(tmp_path / "data", ["kind,x,y,w,h\n=car,16,14,22,14"], PAINTED), tmp_path / "out"
    inspector.export(root, out, size=size, fit=fit)
    boxes = 0
    for row in csv.DictReader((out / "manifest.csv").read_text().splitlines()):
        table = list(csv.DictReader((out / row["target"]).read_text().splitlines()))
        plane = read(out / row["image"])[..., 0] / 255
        assert len(table) == (plane.max() > 0.5)
        for box in table:
            x, y, w, h = (float(box[title]) for title in "xywh")
            assert [x, y, x + w, y + h] == pytest.approx(painted_box(plane), abs=1)
            boxes += 1
    assert boxes
    runpy.run_path(str(out / "dataset.py"))["train"](1)
