"""An export that cannot be written as asked raises a refusal."""

from collections.abc import Iterable

from inspector.basics.errors import DataError
from inspector.findings import Remedy


class Refusal(DataError):
    """The data cannot be exported as asked. Each of the remedies would let it."""

    def __init__(self, message: str, files: Iterable[str] = (), remedies: Iterable[Remedy] = ()) -> None:
        super().__init__(message)
        self.files = tuple(files)
        self.remedies = tuple(remedies)


PLAIN_FOLDERS = Remedy("Use plain folders", {"export.layout": "folders"})
