"""Draws the paths of a dataset: folder words, nesting, repeated names, suffixes and splits."""

from dataclasses import dataclass
from itertools import product

ROLES = [
    ("images", "masks"),
    ("Images", "Masks"),
    ("imgs", "labels"),
    ("img", "ann"),
    ("photos", "gt"),
    ("JPEGImages", "SegmentationClass"),
    ("rgb", "semantic"),
    ("input", "target"),
    ("frames", "ground_truth"),
    ("Bilder", "Wahrheit"),
]
GROUPS = [
    ["video1", "video2", "video3", "video4"],
    ["p01", "p02", "p03", "p10"],
    ["Tile 1", "Tile 2", "Tile 10", "Tile 12"],
    ["1", "2", "3", "4"],
    ["berlin", "oslo", "new_york", "york"],
    ["2021-01-02", "2021-02-01", "2022-01-01", "2021-01-01"],
    ["p1/v1", "p1/v2", "p2/v1", "p2/v2"],
    ["1/2", "2/1", "1/1", "2/2"],
    ["with_mask", "without_mask", "bare", "hat"],
    ["bus", "car", "train", "test_tube"],
]
SPLITS = [
    {"train": "train", "val": "val"},
    {"train": "train", "val": "val", "test": "test"},
    {"Training": "train", "Validation": "val", "Testing": "test"},
    {"train2017": "train", "val2017": "val"},
    {"train": "train", "dev": "val", "eval": "test"},
]
NAMES = [
    "{n:05}",
    "{n}",
    "frame_{n:03}",
    "IMG_{n:04}",
    "{a}_{b}",
    "row{a}_col{b}",
    "cam1_{a}_{b}",
    "{word}",
    "{word} ({n})",
]
WORDS = ["cat", "dog", "Straße", "道路", "zebra", "owl", "fern", "lake", "moss", "quartz", "ivy", "reed"]
MARKS = [("{}", "{}_mask"), ("{}", "{}_L"), ("{}", "gt-{}"), ("{}_sat", "{}_label"), ("{}_0000", "{}_seg")]
NESTINGS = ["{role}/{group}", "{group}/{role}", "{group}_{role}", "{group}", "{group}/{name}"]


@dataclass(frozen=True)
class Pair:
    image: str
    """This path and the next are relative, and have no extension."""
    mask: str
    split: str | None


def draw_pairs(draw):
    """Returns the pairs, and the content of any split lists by path."""
    family = draw.choice(GROUPS)
    groups = family[: draw.randint(3 if "train" in family else 2, 4)] if draw.random() < 0.7 else [""]
    splits = draw.choice(SPLITS) if draw.random() < 0.5 else {"": None}
    if "train" in groups and "" in splits:
        groups = groups[:3]
    nesting = draw.choice(NESTINGS)
    if nesting == "{group}_{role}" and (groups == [""] or {"with_mask", "train"} & set(groups)):
        nesting = NESTINGS[0]
    has_roles = "{role}" in nesting
    marks = draw.choice(MARKS + [("{}", "{}")] * 8 * has_roles)
    split_style = draw.choice(["outer", "outer", "inner", "joined"]) if nesting == NESTINGS[0] else "outer"
    # Sources that were collected apart have folder words of their own.
    are_sources = nesting == NESTINGS[1] and draw.random() < 0.4
    roles = dict.fromkeys(groups, draw.choice(ROLES))
    roles = {group: draw.choice(ROLES[:-1]) for group in groups} if are_sources else roles
    template, repeats = draw.choice(NAMES), draw.random() < 0.7
    count = draw.randint(3, 6) if len(groups) * len(splits) > 2 else draw.randint(6, 12)
    pairs = []
    for place, (split, group) in enumerate(product(splits, groups)):
        for at in range(count):
            n = at if repeats else place * count + at
            name = template.format(n=n + 1, a=n // 3 + 1, b=n % 3 + 1, word=WORDS[n % len(WORDS)])
            stems = ("image", "mask") if "{name}" in nesting else [mark.format(name) for mark in marks]
            folders = [_folder(nesting, split_style, split, group, role, name) for role in roles[group]]
            pairs.append(
                Pair(*(f"{f}/{stem}".lstrip("/") for f, stem in zip(folders, stems, strict=True)), splits[split])
            )
    if "" in splits and draw.random() < 0.2:
        pairs = [Pair(pair.image, pair.mask, draw.choice(["train", "train", "val"])) for pair in pairs]
        lines = {split: [pair.image for pair in pairs if pair.split == split] for split in ("train", "val")}
        return pairs, {f"{split}.txt": "".join(f"{line}\n" for line in own) for split, own in lines.items()}
    return pairs, {}


def _folder(nesting, split_style, split, group, role, name):
    if split_style == "joined" and split:
        role, split = f"{split}_{role}", ""
    elif split_style == "inner":
        role, split = f"{role}/{split}", ""
    return "/".join(filter(None, f"{split}/{nesting.format(role=role, group=group, name=name)}".split("/")))
