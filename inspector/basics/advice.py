"""This module keeps a message's advice on options apart from the rest, so that each front end can word it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Advice:
    """Advice is the part of a message that names flags, as the command line and the API give it."""

    text: str
    otherwise: str = ""
    """A front end without flags says this instead. It is empty where a button does the job, or nothing does."""
    option: str | None = None
    """A front end that has a control for this option names the control instead."""


class Message(str):
    """A message is the text with flags, and remembers its parts. An f-string loses them, and `joined` keeps them."""

    parts: tuple[str | Advice, ...]

    def __str__(self) -> str:
        return self  # So `str(error)` keeps the parts.


def parts_of(message: object) -> tuple[str | Advice, ...]:
    """Returns the plain texts and the advice that make up a message or an error."""
    if isinstance(message, Advice):
        return (message,)
    text = str(message)
    return text.parts if isinstance(text, Message) else (text,)


def joined(*pieces: object, separator: str = "") -> str:
    """Joins texts, advice and errors into one message."""
    parts = tuple(part for piece in pieces for part in (separator, *parts_of(piece)))[1:]
    text = "".join(part.text if isinstance(part, Advice) else part for part in parts)
    if not any(isinstance(part, Advice) for part in parts):
        return text
    message = Message(text)
    message.parts = parts
    return message
