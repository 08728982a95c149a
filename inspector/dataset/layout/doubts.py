"""Turns a pairing into a decision, and says what speaks against it."""

from inspector.dataset.layout.files import File, spread
from inspector.dataset.layout.pairing import Pairing
from inspector.dataset.layout.words import hints, tokens
from inspector.decisions import NONE, Decision, decided
from inspector.storage import relative
from inspector.wording import counted

_EXAMINED_PAIRS = 200


def pairing_decision(root: str, pairing: Pairing) -> Decision:
    pairs = pairing.sorted_pairs()
    if not pairs:
        return decided("pairing", pairing.rule, [NONE], True, "Every name fits more than one file.")
    doubts = ((both, doubt) for both in spread(pairs, _EXAMINED_PAIRS) if (doubt := _named_apart(*both)))
    example, doubt = (pairs[0], pairing.doubt) if pairing.doubt else next(doubts, (pairs[0], None))
    image, partner = (relative(file.path, root) for file in example)
    reason = f"{image} pairs with {partner}, and so on for {counted(len(pairs), 'sample')}."
    if doubt:
        files = (example[0].path, *(own.path for own, _ in pairs))
        return decided("pairing", pairing.rule, [NONE], False, f"{reason} {doubt}", files)
    return decided("pairing", pairing.rule, [NONE], True, reason)


def _named_apart(image: File, partner: File) -> str | None:
    """Where other folders name the roles, `p1` against `p2` could be two patients as well as two versions."""
    if not all(any(map(hints, file.folders)) for file in (image, partner)):
        return None
    own, other = _own_names(image, partner), _own_names(partner, image)
    return f"Is {own[0]} the same patient, video or source as {other[0]}?" if own and other else None


def _own_names(file: File, other: File) -> list[str]:
    """Returns the folders, and the first word of the name, that name no role and that the other file lacks."""
    known = {*other.tokens, *(token for name in other.folders for token in tokens(name))}
    first_word = [word for word in file.tokens[:1] if not word.isdigit()]
    return [name for name in (*file.folders, *first_word) if not hints(name) and not known.issuperset(tokens(name))]
