"""This module lists what was guessed when the code was read, as far as it could change this dataset's verdict."""

from collections.abc import Iterator

from inspector.batches.setup import Setup
from inspector.dataset.decoding import Header
from inspector.dataset.image_folder import uses_image_folder

_CHANNELS = {"rgb": 3, "gray": 1}


def guesses_of(setup: Setup) -> list[str]:
    """Returns the guesses about the steps and the loading. Those about the choice and the mask's way are apart."""
    return [*setup.notes("guess"), *_on_loading(setup)]


def mask_guess_of(setup: Setup) -> str:
    """Returns the guess about the mask's way. There is none where the user has given the mask its steps."""
    return (setup.mask_pipeline or setup.pipeline).mask_guess if setup.scan.dataset.has_masks else ""


def spelled_mode(mode: str) -> str:
    return mode.replace("rgb", "RGB")


def _on_loading(setup: Setup) -> Iterator[str]:
    pipeline = setup.training.pipeline
    loading, mode = pipeline.loading, pipeline.loading.image_mode
    is_usual = mode == "rgb" and uses_image_folder(setup.scan.dataset)
    if mode and not loading.is_sure and not is_usual and not setup.loader.image_mode:
        is_plain_rgb = not any(_changes("rgb", header) for header in setup.image_headers)
        if mode == "gray" or not is_plain_rgb:
            yield f"The code seems to load images as {spelled_mode(mode)}."
    if loading.mask_mode and setup.as_stored:
        headers = {mask.header for mask in setup.scan.masks if mask and mask.header}
        if any(_changes(loading.mask_mode, header) for header in headers):
            yield f"The code loads masks as {spelled_mode(loading.mask_mode)}, but they are simulated as stored."
    if pipeline.dialect == "v2" and pipeline.misreads_arrays:
        yield "The Dataset gives an array to v2, whose steps leave it alone. It is simulated as an image."
    if loading.ending != "converts" and pipeline.lacks_tensor and not _fails_to_stack(setup):
        yield "The Dataset returns the image without making a tensor with channels first. That is assumed to follow."


def _fails_to_stack(setup: Setup) -> bool:
    loading = setup.training.pipeline.loading
    return (loading.ending, loading.form) == ("stacks", "pillow")


def _changes(mode: str, header: Header) -> bool:
    return mode in _CHANNELS and (header.channels != _CHANNELS[mode] or header.mode == "palette")
