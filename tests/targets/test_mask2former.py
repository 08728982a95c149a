"""Against Hugging Face's own processor and model, with random weights."""

import runpy

import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

import inspector
from inspector.batches.mask2former import processed_size
from tests.files import BLUE, RED, cli, stripes, write_pairs
from tests.targets.samples import assert_the_run_agrees, findings, script

transformers = pytest.importorskip("transformers", reason="needs transformers, from the peers extra")

FORM = ("--target-format", "mask2former")
LIKE_RED = (0, 102, 0)
MASKS = {"a": stripes([0, 1, 2, 255], (24, 32)), "b": stripes([0, 2], (30, 28))}


def train_a_step(batch, classes):
    backbone = transformers.SwinConfig(
        embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_features=[f"stage{at}" for at in (1, 2, 3, 4)]
    )
    widths = dict.fromkeys(["feature_size", "mask_feature_size", "hidden_dim", "dim_feedforward"], 32)
    small = {"encoder_feedforward_dim": 32, "encoder_layers": 1, "decoder_layers": 2, "train_num_points": 64}
    config = transformers.Mask2FormerConfig(
        backbone_config=backbone, num_labels=classes, num_queries=5, num_attention_heads=2, **widths, **small
    )
    model = transformers.Mask2FormerForUniversalSegmentation(config).train()
    before, loss = model.class_predictor.weight.detach().clone(), model(**batch).loss
    loss.backward()
    torch.optim.SGD(model.parameters(), 0.01).step()
    assert loss.isfinite()
    assert not torch.equal(before, model.class_predictor.weight)
    assert all(set(masks.unique().tolist()) <= {0, 1} for masks in batch["mask_labels"])


@settings(max_examples=25)
@given(st.integers(4, 1500), st.integers(4, 1500))
@example(800, 1333)
@example(375, 1242)
@example(1334, 800)
@example(800, 800)
def test_the_size_is_the_processors(height, width):
    batch = transformers.Mask2FormerImageProcessor()(Image.new("RGB", (width, height)), return_tensors="pt")
    assert processed_size((height, width)) == batch["pixel_values"].shape[2:]


@pytest.mark.parametrize("ignore_index", [None, 255])
def test_the_batch_is_the_processors(tmp_path, ignore_index):
    root = write_pairs(tmp_path, MASKS)
    images, masks = ([Image.open(root / side / f"{name}.png") for name in MASKS] for side in ("images", "masks"))
    processor = transformers.Mask2FormerImageProcessor(ignore_index=ignore_index)
    batch = processor(images, [np.array(mask.convert("L"), np.float32) for mask in masks], return_tensors="pt")
    truth = {name: [t.shape for t in own] if isinstance(own, list) else own.shape for name, own in batch.items()}
    simulation = inspector.simulate(root, target_format="mask2former", collate="list", ignore_index=ignore_index)
    assert simulation.first_batch == truth


@pytest.mark.parametrize("collate", ["stack", "pad", "list", "bucket"])
def test_the_prediction_equals_the_run(tmp_path, collate):
    root = write_pairs(tmp_path, MASKS)
    assert_the_run_agrees(inspector.simulate(root, "Resize((8, 64))", target_format="mask2former", collate=collate))


def test_from_gray_blended_masks_to_a_step_of_the_copied_code_and_of_the_export(tmp_path):
    masks = {"a": stripes([RED, LIKE_RED, (255, 255, 255)], (24, 32)), "b": stripes([RED, BLUE], (30, 28))}
    root = write_pairs(tmp_path / "data", masks)
    resize = ("--transforms", "Resize((40, 40))", "--mask-transforms", "Resize((40, 40))")
    status, result = cli("simulate", root, *FORM, *resize)
    assert status == 1
    assert {"colors-merged", "mask-blended", "ignore-as-class"} <= findings(result).keys()
    assert "60" in findings(result)["colors-merged"]["message"]
    assert Image.new("RGB", (1, 1), LIKE_RED).convert("L").getpixel((0, 0)) == 60

    assert cli("palette", root, "-o", tmp_path / "palette.json")[0] == 0
    options = (*FORM, "--palette", tmp_path / "palette.json", "--collate", "list", "--ignore-index", 255)
    status, result = cli("simulate", root, *options)
    assert (status, result["findings"]) == (0, [])
    names = script(root, *options)
    (batch,) = names["loader"]
    assert [list(own.shape) for own in batch["mask_labels"]] == result["first_batch"]["mask_labels"]
    names["processor"].size = type(names["processor"].size)(shortest_edge=64, longest_edge=96)
    train_a_step(next(iter(names["loader"])), 4)


def test_the_export_trains_a_step(tmp_path):
    datasets = pytest.importorskip("datasets", reason="needs datasets, from the peers extra")
    inspector.export(write_pairs(tmp_path / "data", MASKS), tmp_path / "out", layout="huggingface")
    names = runpy.run_path(str(tmp_path / "out/dataset.py"))
    processor = transformers.Mask2FormerImageProcessor(size={"shortest_edge": 64, "longest_edge": 96})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
        rows = names["load_dataset"]()["train"]
    (batch,) = torch.utils.data.DataLoader(rows, 2, collate_fn=names["mask2former_collate"](processor))
    assert [own.tolist() for own in batch["class_labels"]] == [[0, 1, 2], [0, 2]]
    train_a_step(batch, 3)
