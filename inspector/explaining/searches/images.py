"""These searches find the images that a transform or a layer refuses."""

from collections import Counter
from dataclasses import replace

from inspector.basics.wording import counted, listed, spelled_size
from inspector.batches.pipeline import Pipeline, Step
from inspector.batches.setup import Setup
from inspector.explaining.recognizing import Recognition
from inspector.explaining.searches.resizes import Resizing, resizings
from inspector.explaining.searches.suspects import Suspects, image_headers, mask_headers

_USUAL_STRIDES = (16, 32)
_FAR_LARGER = 2
"""An image is unusually large if it has more than this many times the pixels of the median image."""


def other_channels(setup: Setup, recognition: Recognition) -> Suspects:
    clues, images = recognition.clues, image_headers(setup.scan)
    count = clues.numbers.get("channels") or clues.channels or next(iter(clues.shapes.get("image", ())), None)
    if count is None:
        files = tuple(path for path, header in images.items() if header.channels != 3)
        return Suspects(f"Stored without three channels: {len(files):,} of {counted(len(images), 'image')}.", files)
    if files := tuple(path for path, header in images.items() if header.channels == count):
        note = f"That is so for {len(files):,} of {counted(len(images), 'image')}."
        return Suspects(note, files, files, setup.with_loader(image_mode="stored"))
    if files := tuple(path for path, header in mask_headers(setup.scan).items() if header.channels == count):
        return Suspects("No image has those channels, but masks do. They must not go through the image's steps.", files)
    return Suspects("No file has those channels, so they arise in your code.")


def other_depths(setup: Setup, recognition: Recognition) -> Suspects:
    for headers in (image_headers(setup.scan), mask_headers(setup.scan)):
        if len(ranking := Counter(header.dtype for header in headers.values()).most_common()) > 1:
            files = tuple(path for path, header in headers.items() if header.dtype != ranking[0][0])
            tally = listed(f"{dtype} in {counted(count, 'file')}" for dtype, count in ranking)
            return Suspects(f"The dataset has {tally}.", files, files)
    return Suspects("The files share one type, so the difference arises in your code.")


def unusual_types(setup: Setup, recognition: Recognition) -> Suspects:
    images = image_headers(setup.scan)
    if not (files := tuple(path for path, header in images.items() if header.dtype not in ("uint8", "float32"))):
        return Suspects("Every image is stored as uint8 or float32, so look at the conversions in your code.")
    kinds = listed(dict.fromkeys(images[path].dtype for path in files))
    return Suspects(f"Stored as {kinds}: {len(files):,} of {counted(len(images), 'image')}.", files)


def too_small(setup: Setup, recognition: Recognition) -> Suspects:
    crop, size = (recognition.clues.shapes.get(name, ()) for name in ("crop", "size"))
    if len(crop) != 2 or len(size) != 2:
        smallest = min(setup.scan.sizes, key=min, default=(0, 0))
        return Suspects(f"The message does not give both sizes. The smallest image is {spelled_size(smallest)}.")
    for resizing in resizings(_before_crop(setup.pipeline), [(size[0], size[1])]):
        sizes = {stored: resizing(stored) or crop for stored in setup.scan.sizes}
        if size in sizes.values():
            small = {stored for stored, new in sizes.items() if new[0] < crop[0] or new[1] < crop[1]}
            files = tuple(path for path, header in image_headers(setup.scan).items() if header.size in small)
            note = f"The crop does not fit {counted(len(files), 'image')}{resizing.phrase}."
            return Suspects(note, files, files, _with_crop(resizing, crop).put_into(setup))
    return Suspects(
        "No image has that size, as stored or after a plain resize. Give your transforms to narrow it down."
    )


def _before_crop(pipeline: Pipeline) -> Pipeline:
    crops = (at for at in pipeline.sizing_places if pipeline.steps[at].type.geometry == "crop")
    return replace(pipeline, steps=pipeline.steps[: max(crops, default=len(pipeline.steps))])


def _with_crop(resizing: Resizing, crop: tuple[int, ...]) -> Resizing:
    pipeline = resizing.pipeline
    steps = (*pipeline.steps, Step.sized("RandomCrop", crop, pipeline.dialect)) if min(crop) > 0 else pipeline.steps
    return Resizing(replace(pipeline, steps=steps))


def too_large(setup: Setup, recognition: Recognition) -> Suspects:
    images = image_headers(setup.scan)
    if limit := recognition.clues.numbers.get("limit"):
        files = tuple(path for path, h in (images | mask_headers(setup.scan)).items() if h.pixel_count > limit)
        return Suspects(f"Above the limit: {counted(len(files), 'file')}.", files, files)
    resizing = Resizing(setup.pipeline)
    sizes = {stored: resizing(stored) or stored for stored in setup.scan.sizes}
    pixels = {path: sizes[header.size][0] * sizes[header.size][1] for path, header in images.items()}
    if not (ranking := sorted(pixels, key=pixels.__getitem__, reverse=True)):
        return Suspects("No image can be read.")
    files = tuple(path for path in ranking if pixels[path] > _FAR_LARGER * pixels[ranking[len(ranking) // 2]])
    note = f"The largest image is {spelled_size(sizes[images[ranking[0]].size])}{resizing.phrase}."
    if files:
        note += f" Over twice the median's pixels: {counted(len(files), 'image')}."
    return Suspects(note, files)


def indivisible(setup: Setup, recognition: Recognition) -> Suspects:
    resizing, known = Resizing(setup.pipeline), recognition.clues.numbers.get("stride") or setup.loader.stride
    sizes = {stored: resizing(stored) or () for stored in setup.scan.sizes}
    for stride in (known,) if known and known > 0 else _USUAL_STRIDES:
        odd = {stored for stored, size in sizes.items() if any(side % stride for side in size)}
        if files := tuple(path for path, header in image_headers(setup.scan).items() if header.size in odd):
            note = f"A side does not divide by {stride} in {counted(len(files), 'image')}{resizing.phrase}."
            return Suspects(note, files, setup=setup.with_loader(stride=stride))
    return Suspects(f"Every image's sides divide by {stride}{resizing.phrase}, so look at the model's padding.")


def lone_samples(setup: Setup, recognition: Recognition) -> Suspects:
    size, samples = setup.loader.batch_size, setup.scan.dataset.samples
    if (lone := setup.lone_samples) and size > 1:
        note = f"In batches of {size}, one sample is left over. Which one depends on the order, so it is not at fault."
        return Suspects(note, (samples[lone[0]].image,))
    count = sum(len(batch.samples) for batch in setup.training_batches)
    sizes = [1, *(size for size in range(2, min(count, 513)) if count % size == 1)]
    return Suspects(f"With {counted(count, 'training sample')}, these batch sizes leave one alone: {listed(sizes, 8)}.")
