"""Plants copies across splits, and counts those that a check finds, its false alarms and its time.

Arguments choose among `copies`, `alarms` and `scale`, or name further folders of unrelated photos. `frames=FOLDER`
names video frames whose recording stands before the first `_`, as in CamVid.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

import inspector
from tests.files import save
from tests.findings.planting import CHANGES, KINDS, scene, scrambled

SEEDS = range(200, 203)
COPIES_EACH = 10
MOST_PHOTOS = 1000


def photos_in(folder):
    paths = sorted(path for path in Path(folder).rglob("*") if path.suffix.lower() in (".jpg", ".png"))
    for path in paths[:: -(-len(paths) // MOST_PHOTOS)]:
        with Image.open(path) as image:
            image.thumbnail((320, 320))
            yield path.stem, image.convert("RGB")


def checked(images):
    """Writes images by their split and name. Returns the leaks with their groups of names, the scan and the seconds."""
    with tempfile.TemporaryDirectory() as folder:
        for name, image in images:
            save(Path(folder, f"{name}.jpg"), image, quality=90)
        started = time.process_time()
        report = inspector.check(folder, workers=1, cache=False)
        leaks = [
            (one, [{Path(path).stem for path in own} for own in one.groups])
            for one in report
            if one.code == "split-leak"
        ]
        return leaks, report.context.whole, time.process_time() - started


def found_copies(photos, is_named, seed):
    """Train has the photos, and val a few changed ones. A copy is found if one group holds it with its original."""
    random = np.random.default_rng(seed)
    names = [scrambled(random) for _ in photos]
    images, planted = {f"train/{name}": image for name, image in zip(names, photos, strict=True)}, []
    for mark, at in zip([*CHANGES] * COPIES_EACH, random.permutation(len(photos)), strict=False):
        name = f"{names[at]}_{mark}" if is_named else scrambled(random)
        images[f"val/{name}"] = CHANGES[mark](photos[at], random)
        planted.append((mark, {name, names[at]}))
    groups = [group for _, own in checked(images.items())[0] for group in own]
    return [(mark, any(pair <= group for group in groups)) for mark, pair in planted]


def copies(sets):
    print(f"| Photos | Names | {' | '.join(CHANGES)} |\n{'|---' * (len(CHANGES) + 2)}|")
    for title, photos in sets.items():
        for is_named in (False, True):
            counts = Counter(result for seed in SEEDS for result in found_copies(photos, is_named, seed))
            shares = (f"{counts[mark, True] / (counts[mark, True] + counts[mark, False]):.0%}" for mark in CHANGES)
            print(f"| {title} | {'telling' if is_named else 'random'} | {' | '.join(shares)} |", flush=True)


def alarms(sets):
    """Every fifth of the shuffled, numbered photos is in val. No two of them have one source."""
    print("| Photos | In val | Named in an error | In a warning |\n|---|---|---|---|")
    for title, photos in sets.items():
        order = np.random.default_rng(SEEDS[0]).permutation(len(photos))
        names = [f"{'train' if number % 5 else 'val'}/img_{number:05}" for number in range(len(photos))]
        val = {name[4:] for name in names[::5]}
        leaks = checked(zip(names, (photos[at] for at in order), strict=True))[0]
        errors, warnings = (
            len(val & {Path(path).stem for one, _ in leaks if one.severity == severity for path in one.files})
            for severity in ("error", "warning")
        )
        print(f"| {title} | {len(val):,} | {errors} | {warnings} |", flush=True)


def frames(folder):
    print("| Names | Frames in val | Named in a leak | Groups that mix recordings |\n|---|---|---|---|")
    photos, random = list(photos_in(folder)), np.random.default_rng(SEEDS[0])
    is_val = random.random(len(photos)) < 0.2
    for title, names in (("own", [name for name, _ in photos]), ("random", [scrambled(random) for _ in photos])):
        recording = {name: own.split("_")[0] for name, (own, _) in zip(names, photos, strict=True)}
        val = {name for name, held in zip(names, is_val, strict=True) if held}
        paths = (f"{'val' if name in val else 'train'}/{name}" for name in names)
        leaks = checked(zip(paths, (image for _, image in photos), strict=True))[0]
        groups = [group for _, own in leaks for group in own]
        mixed = sum(len({recording[name] for name in group}) > 1 for group in groups)
        print(f"| {title} | {len(val)} | {len(val & set().union(*groups))} | {mixed} of {len(groups)} |", flush=True)


def with_mirrored(count, random):
    for number in range(count):
        image = scene(random, (48, 48))
        yield f"train/{number:06}", image
        if number % 100 == 0:
            yield f"val/{scrambled(random)}", CHANGES["hflip"](image, random)


def scale():
    print("| Images of 48 x 48 | Mirrored copies found | Cold check on one core | Of that, this search |")
    print("|---|---|---|---|")
    for count in (10_000, 100_000):
        leaks, scan, seconds = checked(with_mirrored(count, np.random.default_rng(SEEDS[0])))
        del scan.__dict__["relatives"]
        started = time.process_time()
        assert scan.relatives.links
        search, found = time.process_time() - started, sum(len(groups) for _, groups in leaks)
        print(f"| {count:,} | {found:,} of {count // 100:,} | {seconds:.1f} s | {search:.1f} s |", flush=True)


def main(arguments):
    parts = {"copies", "alarms", "scale"} & set(arguments)
    videos = [one.removeprefix("frames=") for one in arguments if one.startswith("frames=")]
    parts = parts or (set() if videos else {"copies", "alarms", "scale"})
    random = np.random.default_rng(SEEDS[0])
    drawn = {f"Drawn {kind}": [draw(random) for _ in range(MOST_PHOTOS)] for kind, draw in KINDS.items()}
    own = {Path(one).name: [image for _, image in photos_in(one)] for one in arguments if os.path.isdir(one)}
    if "copies" in parts:
        kitti = Path(os.environ.get("INSPECTOR_TEST_DATA", ""), "kitti/training/image_2")
        real = {"KITTI": [image for _, image in photos_in(kitti)]} if kitti.is_dir() else {}
        copies(real | own | {title: drawn[title] for title in ("Drawn scenes", "Drawn organs")})
    if "alarms" in parts:
        alarms(own | drawn)  # KITTI is left out, since some of its images are frames of one drive.
    for folder in videos:
        frames(folder)
    if "scale" in parts:
        scale()


if __name__ == "__main__":
    main(sys.argv[1:])
