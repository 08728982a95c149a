"""Measures how fast a click is answered, and how well a few clicks outline an object.

Run it as `python -m tests.benchmarks.clicks [time] [quality] [parts]`.
"""

import io
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, redirect_stdout
from pathlib import Path

import numpy as np
from PIL import Image
from pycocotools.coco import COCO

from inspector.reviewing.models import folder_of
from inspector.segmenting import Prompt, Segmenter
from inspector.work import Work
from tests.benchmarks.timing import HEAD, Row, spelled
from tests.reviewing.scenes import box_of, scene
from tests.segmenting.clicking import clicked_ious, next_click
from tests.segmenting.reference import Reference

DATA = Path(os.environ.get("INSPECTOR_TEST_DATA", "nowhere")).resolve()
LEAST_SHARE, TARGET = 0.01, 0.90
FIRST_CITYSCAPES_THING = 24
ROUNDS = 31
HUGE = 10_000


def picture_at(path):
    return np.asarray(Image.open(path).convert("RGB"))


def kitti(frames=slice(0, None, 6)):
    """Yields each picture, its objects, and the pixels whose truth is known. Tuning used only odd frames."""
    for path in sorted((DATA / "kitti/training/image_2").iterdir())[frames]:
        ids = np.asarray(Image.open(path.parents[1] / "instance" / f"{path.stem}.png"))
        things = [own for own in np.unique(ids) if own >> 8 >= FIRST_CITYSCAPES_THING and own & 255]
        yield picture_at(path), [ids == own for own in things], True


def voc():
    """VOC's void outline counts neither way, as is usual."""
    labelme = DATA / "annotations/labelme-voc"
    for masks, images in (
        (DATA / "voc/SegmentationObject", DATA / "voc/JPEGImages"),
        (labelme / "data_dataset_voc/SegmentationObject", labelme / "data_annotated"),
    ):
        for path in sorted(masks.glob("*.png")):
            ids = np.asarray(Image.open(path))
            objects = [ids == own for own in np.setdiff1d(ids, (0, 255))]
            yield picture_at(images / f"{path.stem}.jpg"), objects, ids != 255


def coco():
    folder = DATA / "annotations/coco-instances"
    with redirect_stdout(io.StringIO()):
        file = COCO(folder / "instances_train2017_small.json")
    for image in file.imgs.values():
        if (path := folder / "train_2017_small" / image["file_name"]).is_file():
            objects = [file.annToMask(own) > 0 for own in file.imgToAnns[image["id"]] if not own["iscrowd"]]
            yield picture_at(path), objects, True


def kvasir():
    for path in sorted((DATA / "kvasir-seg/images").iterdir()):
        yield picture_at(path), [picture_at(path.parents[1] / "masks" / path.name)[..., 0] > 127], True


def large(objects):
    return [truth for truth in objects if truth.mean() >= LEAST_SHARE]


def quality(segmenter):
    print("\n| Objects | Count | 1 click | 3 clicks | Target | 1 and 3 clicks, picking by the truth |")
    print("|---|---|---|---|---|---|")
    tables = {}
    for name, source in {"KITTI": kitti, "VOC": voc, "COCO": coco, "Kvasir-SEG": kvasir}.items():
        tables[name] = []
        for picture, objects, known in source():
            for truth in large(objects):
                segmenter.encode("", picture, Work())
                tables[name].append([clicked_ious(segmenter, "", truth, 3, known, picks) for picks in (False, True)])
    tables["All"] = [row for rows in tables.values() for row in rows]
    for name, rows in tables.items():
        (one, _, three), picked = np.mean(rows, axis=0)
        target = f"{TARGET:.2f}, {'met' if three >= TARGET else 'missed'}"
        print(f"| {name} | {len(rows)} | {one:.3f} | {three:.3f} | {target} | {picked[0]:.3f}, {picked[2]:.3f} |")


def parts(segmenter):
    """Lays KITTI's frames out as one large picture, and clicks the objects of one frame with and without `part`."""
    frames = [(picture[:370, :1224], large(objects)) for picture, objects, _ in kitti(slice(0, 96, 2))]
    mosaic = np.vstack([np.hstack([picture for picture, _ in frames[row::12]]) for row in range(12)])
    segmenter.encode("whole", mosaic, Work())
    ious = {"whole": [], "part": []}
    for number, (_, objects) in list(enumerate(frames))[::4]:
        top, left = number % 12 * 370, number // 12 * 1224
        for truth in objects[:1]:
            segmenter.encode("part", mosaic, Work(), part=(top, left, top + 370, left + 1224))
            placed = np.zeros(mosaic.shape[:2], bool)
            placed[top : top + 370, left : left + 1224] = truth[:370, :1224]
            for key, rows in ious.items():
                rows.append(clicked_ious(segmenter, key, placed))
    print(f"\n{len(ious['part'])} objects in a mosaic of {mosaic.shape[0]} × {mosaic.shape[1]}, after 1 and 3 clicks:")
    for key, rows in ious.items():
        print(f"The {key} encoded: {np.mean(rows, axis=0)[0]:.3f}, {np.mean(rows, axis=0)[2]:.3f}", flush=True)


def seconds(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def rested(function, *arguments, **keywords):
    """Torch's threads spin for a moment after a call, and would take the cores from the other process."""
    time.sleep(0.1)
    return seconds(function, *arguments, **keywords)


def speed(segmenter):
    import torch

    picture, mask = scene(0, (1024, 2048))
    first = Prompt().clicked(*next_click(np.zeros_like(mask, bool), mask == 1, True))
    start = seconds(segmenter.encode, "start", 255 - picture, Work())
    again = seconds(segmenter.encode, "", picture, Work())
    print(f"\nStarting and encoding: {spelled(start)}. Encoding: {spelled(again)}")
    later = first.clicked(box_of(mask == 1)[:2], False, segmenter.segment("", first, mask.shape, Work())[0])
    reference = Reference(folder_of(segmenter.model), picture)
    model = torch.inference_mode()(reference.model)
    print(f"\n{HEAD}")
    for size in (mask.shape, (HUGE, HUGE)):
        for name, prompt in (("A first click", first), ("A later click", later)):
            inputs = reference.inputs(prompt) | {"multimask_output": prompt is first}
            times = [
                (rested(segmenter.segment, "", prompt, size, Work()), rested(model, **inputs)) for _ in range(ROUNDS)
            ]
            ours, bare = np.median(times, axis=0)
            print(Row(f"{name}, {size[0]:,} × {size[1]:,}", ours, "The bare model's call", bare, 1.3))
    with ThreadPoolExecutor(1) as pool:
        ahead, times = pool.submit(segmenter.encode, "next", picture[::-1], Work(), ahead=True), []
        while not ahead.done():
            times.append(seconds(segmenter.segment, "", later, mask.shape, Work()))
            time.sleep(0.2)
    median, most = spelled(statistics.median(times)), spelled(max(times))
    print(f"A later click while the next image is encoded: {median}, at most {most}", flush=True)


def main(arguments):
    sections = {"time": speed, "quality": quality, "parts": parts}
    with closing(Segmenter()) as segmenter:
        segmenter.download(Work())
        for name in arguments or sections:
            if name == "time" or DATA.is_dir():
                sections[name](segmenter)
            else:
                print(f"`{name}` is measured on real data. Set INSPECTOR_TEST_DATA.")


if __name__ == "__main__":
    main(sys.argv[1:])
