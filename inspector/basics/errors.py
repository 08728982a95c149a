"""The errors that users are meant to read. Each names the file, the cause and the next step."""

from inspector.basics.advice import Message, joined


class InspectorError(Exception):
    """The request could not be carried out: a bad option, a missing folder, an unreadable palette."""


class DataError(InspectorError):
    """The request was understood, and refused because of a fault in the data or the target folder."""


class UnreadableFile(DataError):
    """One image or mask cannot be decoded."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return joined(f"Cannot read {self.path}: ", self.cause, ". Replace the file or leave the sample out.")


class PaletteWarning(UserWarning):
    """The given palette may not fit the masks. A function warns so if its result has no place for that."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def reason(error: BaseException) -> str:
    """The cause of a library's error, fit to stand inside a sentence."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    if isinstance(text, Message):
        return text
    return text.rstrip(". ") or type(error).__name__
