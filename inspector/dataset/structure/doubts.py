"""This module reports a pairing as a decision, with any reason to doubt it."""

import os
from itertools import chain

from inspector.basics.decisions import NONE, Decision, decided
from inspector.basics.wording import counted
from inspector.dataset.structure.files import File, evenly_spaced
from inspector.dataset.structure.pairing import Pairing
from inspector.dataset.structure.words import hints, tokens
from inspector.storage import relative

_EXAMINED_PAIRS = 200


def pairing_decision(root: str, pairing: Pairing) -> Decision:
    pairs = pairing.sorted_pairs()
    if not pairs:
        return decided("pairing", pairing.rule, [NONE], True, "Every name fits more than one file.")
    apart = ((both, doubt) for both in evenly_spaced(pairs, _EXAMINED_PAIRS) if (doubt := _named_apart(*both)))
    doubts = chain(apart, ((both, "Most other pairs have the very same name.") for both in _named_oddly(pairs)))
    example, doubt = (pairs[0], pairing.doubt) if pairing.doubt else next(doubts, (pairs[0], None))
    image, partner = (relative(file.path, root) for file in example)
    reason = f"{image} pairs with {partner}, and so on for {counted(len(pairs), 'sample')}."
    if doubt:
        files = (example[0].path, *(own.path for own, _ in pairs))
        return decided("pairing", pairing.rule, [NONE], False, f"{reason} {doubt}", files)
    return decided("pairing", pairing.rule, [NONE], True, reason)


def _named_oddly(pairs: list[tuple[File, File]]) -> list[tuple[File, File]]:
    """Returns pairs such as `6_flip` with `6`, or `7` with `07` where `1` and `01` are two samples."""
    odd = [(image, partner) for image, partner in pairs if image.stem != partner.stem]
    if not 0 < len(odd) < len(pairs) / 2:
        return []
    exact = [(os.path.dirname(image.path), image.tokens) for image, partner in pairs if image.stem == partner.stem]
    folders, spelling_counts = {folder for folder, _ in exact}, len(set(exact)) < len(exact)

    def is_odd(image: File, partner: File) -> bool:
        if image.tokens == partner.tokens:
            return spelling_counts
        return not all(map(hints, set(image.tokens).difference(partner.tokens)))

    return [both for both in odd if os.path.dirname(both[0].path) in folders and is_odd(*both)]


def _named_apart(image: File, partner: File) -> str | None:
    """Returns a question if two files differ in a name such as `p1` and `p2`, which may be two patients."""
    if not all(any(map(hints, file.folders)) for file in (image, partner)):
        return None
    own, other = _own_names(image, partner), _own_names(partner, image)
    return f"Is {own[0]} the same patient, video or source as {other[0]}?" if own and other else None


def _own_names(file: File, other: File) -> list[str]:
    """Returns the folders, and the first word of the name, that name no role and that the other file lacks."""
    known = {*other.tokens, *(token for name in other.folders for token in tokens(name))}
    first_word = [word for word in file.tokens[:1] if not word.isdigit()]
    return [name for name in (*file.folders, *first_word) if not hints(name) and not known.issuperset(tokens(name))]
