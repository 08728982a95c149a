"""This module reads the purpose of a pipeline or a condition from the words in its names."""

import re

TRAIN, VALIDATION, TEST = ("train", "val", "test")
USUAL_SIZE = 224
"""This stands in for a name that speaks of a size."""

_SIDE_OF = {
    **dict.fromkeys(("train", "training", "trn", "trainval", "trainaug", "trainset", "trainloader", "fit"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "validate", "vld", "valset", "validset", "dev"), VALIDATION),
    **dict.fromkeys(("eval", "evaluate", "evaluation", "valloader"), VALIDATION),
    **dict.fromkeys(("test", "testing", "tst", "testset", "testloader", "infer", "inference"), TEST),
    **dict.fromkeys(("predict", "prediction"), TEST),
}
_FILLERS = {"is", "do", "for", "in", "if", "mode", "phase", "flag", "set", "only", "use", "stage", "data"}
_TARGETS = {"mask", "masks", "target", "targets", "label", "labels", "lbl", "gt", "anno", "annotation", "y"}
_INPUTS = {"image", "images", "img", "joint", "input", "and", "with", "pair"}
_DISPLAY = {"tta", "inv", "inverse", "reverse", "revert", "vis", "viz", "visualize", "show", "display", "plot"}
_TRANSFORMS = {"transform", "transformation", "tran", "tfm", "tf", "aug", "augment", "augmentation", "preset"}
_UNDOING = ("denorm", "unnorm", "deprocess", "invtrans", "invnorm")


def words_in(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]


def sides_in(text: str) -> set[str]:
    return {side for word in words_in(text) if (side := _side_of(word))}


def training_sign(text: str) -> int:
    """Returns 1 if the words speak of training alone, -1 if of validation or testing alone, and else 0."""
    sides = sides_in(text)
    if sides == {TRAIN}:
        return 1
    return -1 if sides and TRAIN not in sides else 0


def side_of_flag(name: str) -> str | None:
    """Returns the side that a flag such as `self.is_train` stands for. `train_size` is no such flag."""
    own = re.split(r"[.\[]", name)[-1]
    words = [word for word in words_in(own) if word not in _FILLERS]
    return _SIDE_OF.get(words[0].removeprefix("is")) if len(words) == 1 else None


def side_of_word(text: str) -> str | None:
    """Returns the side that a text such as "valid" selects."""
    sides = sides_in(text) if len(text) <= 16 else set()
    return TRAIN if TRAIN in sides else next(iter(sorted(sides)), None)


def is_auxiliary(text: str) -> bool:
    """Tells whether a name is that of a pipeline for targets, for display, or for test-time augmentation."""
    undoes = any(start in text.lower().replace("_", "") for start in _UNDOING)
    return undoes or not _DISPLAY.isdisjoint(words_in(text)) or speaks_of_targets(text)


def is_augmenting_flag(name: str) -> bool:
    """Tells whether a flag switches all augmentation, as `use_aug` does and `use_auto_aug` does not."""
    words = [word for word in words_in(name) if word not in _FILLERS]
    return len(words) == 1 and words[0].startswith("aug")


def speaks_of_transforms(name: str) -> bool:
    return any(word.removesuffix("s") in _TRANSFORMS for word in words_in(name))


def speaks_of_targets(name: str) -> bool:
    words = set(words_in(name))
    return bool(words & _TARGETS and not words & _INPUTS)


def _side_of(word: str) -> str | None:
    if word.startswith("train") and not word.startswith(("trainer", "trainable", "trained")):
        return TRAIN
    return _SIDE_OF.get(word)
