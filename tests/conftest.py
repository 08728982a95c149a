import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.files import BLUE, GREEN, RED, stripes, write_pairs

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps every test's cache and autosaves to itself."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("INSPECTOR_HOME", str(folder))
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("INSPECTOR_TEST_DATA"):
        pytest.skip("needs real datasets: set INSPECTOR_TEST_DATA")
    return Path(os.environ["INSPECTOR_TEST_DATA"]).resolve()


@pytest.fixture
def colors(tmp_path):
    """Three pairs with color masks. The last is wider, and alone holds green."""
    masks = {"a": stripes([RED, BLUE]), "b": stripes([BLUE, RED]), "c": stripes([RED, GREEN, BLUE], (12, 30))}
    return write_pairs(tmp_path / "colors", masks)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """An untrained vision transformer, which tells colors apart and needs no download."""
    import torch
    from transformers import Dinov2Config, Dinov2Model

    torch.manual_seed(0)
    config = Dinov2Config(hidden_size=24, num_hidden_layers=2, num_attention_heads=1, image_size=56, patch_size=4)
    Dinov2Model(config).save_pretrained(folder := tmp_path_factory.mktemp("model"))
    return folder


@pytest.fixture(scope="session")
def tiny_sam(tmp_path_factory):
    """An untrained SAM 2 for `Segmenter(str(tiny_sam))`. Its masks are noise that depends on the picture and clicks."""
    import torch
    from transformers import Sam2Config, Sam2Model

    torch.manual_seed(0)
    backbone = {
        "model_type": "sam2_hiera_det_model",
        "hidden_size": 8,
        "image_size": [128, 128],
        "blocks_per_stage": [1, 1, 1, 1],
        "embed_dim_per_stage": [8, 16, 32, 64],
        "num_attention_heads_per_stage": [1, 1, 1, 1],
        "window_size_per_stage": [8, 4, 4, 2],
        "global_attention_blocks": [],
    }
    config = Sam2Config(
        vision_config={
            "backbone_config": backbone,
            "backbone_channel_list": [64, 32, 16, 8],
            "backbone_feature_sizes": [[32, 32], [16, 16], [8, 8]],
            "fpn_hidden_size": 32,
        },
        prompt_encoder_config={"hidden_size": 32, "image_size": 128},
        mask_decoder_config={"hidden_size": 32, "mlp_dim": 32, "num_attention_heads": 2, "iou_head_hidden_dim": 32},
    )
    model = Sam2Model(config)
    for weights in model.parameters():
        if weights.ndim > 1:  # The usual start is so small that no input would matter.
            torch.nn.init.normal_(weights, std=weights[0].numel() ** -0.5)
    model.save_pretrained(folder := tmp_path_factory.mktemp("sam"))
    return folder
