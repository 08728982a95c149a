"""This module keeps a review's results in the cache, so that a stopped review goes on where it was."""

import hashlib
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

from inspector.dataset.decoding.npy import read_array
from inspector.scanning.cache import Cache, Key
from inspector.work import Work
from inspector.work.ordering import chunks

T = TypeVar("T")

_VERSION = 1  # A new number for every change to how a result is worked out.
_AT_ONCE = 32  # Features take 600 KB each.


def digest(*inputs: object) -> str:
    return hashlib.blake2s(ascii((_VERSION, inputs)).encode(), digest_size=12).hexdigest()


def recalled(
    cache: Cache, subjects: Sequence[T], key: Callable[[T], Key], missing: list[T], work: Work
) -> Iterator[tuple[T, bytes]]:
    """Yields what the cache has for the subjects, and adds the others to `missing`."""
    for number, chunk in enumerate(chunks(subjects, _AT_ONCE)):
        work.report("Looking for earlier results", number * _AT_ONCE, len(subjects))
        for subject, content in zip(chunk, cache.contents([key(own) for own in chunk]), strict=True):
            if content is None:
                missing.append(subject)
            else:
                yield subject, content


def packed_arrays(record: Any) -> bytes:
    """Packs a dataclass whose fields are all arrays."""
    content = io.BytesIO()
    for field in fields(record):
        np.save(content, getattr(record, field.name))
    return content.getvalue()


def unpacked_arrays(kind: type[T], content: bytes) -> T:
    stream = io.BytesIO(content)
    return kind(*(read_array(stream) for _ in fields(kind)))  # type: ignore[arg-type]
