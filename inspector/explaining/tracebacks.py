"""This module separates a program's messages from the stack frames and terminal colors around them."""

import re
from dataclasses import dataclass
from itertools import takewhile

# A copy from a notebook may spell the escape character out, or lose it.
_COLOR = re.compile(r"(?:\x1b|\\x1b|\\u001b|\\033|\ufffd|␛)\[[\d;?]*[A-Za-z]|\[\d{1,2}(?:;\d+)*m")
_MARGIN = re.compile(r"^(?:\[rank\d+\]: ?|E {2,}|(?:> ?)+(?!\s*\d+ ))")
_FRAME = re.compile(
    r'Traceback \(most recent call last\)|^\s*(?:File ["/~<]|File \w:|Cell In ?\[|Input In \[|<ipython-input)|\.py in '
)
_CODE_LINE = re.compile(r"^(?:\s|-*> *\d+|\d+ |raise |[│╭╰])")
_EXCEPTION = re.compile(r"^\s*(?:[\w.]+\.)?(?:\w*(?:Error|Exception)|error|KeyboardInterrupt|StopIteration)\s*(?::|$)")
_WARNING = re.compile(r"\b[A-Z]\w*Warning: ")
_RELAYED = re.compile(r"Caught \w+ in ")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d×", "''\"\"x")
"""Forums replace plain quotes and x with these characters."""
_LONGEST_QUOTE = 400


@dataclass(frozen=True)
class Transcript:
    """A transcript is the cleaned text of an error. Python prints the root cause of chained exceptions first."""

    whole: str
    said: str
    """This text lacks the warnings and the frames' lines of code, which may quote errors that were never raised."""

    @classmethod
    def of(cls, text: str) -> "Transcript":
        text = _COLOR.sub("", text).translate(_TYPOGRAPHY)
        if "\n" not in text.strip() and "Traceback" in text:  # It was copied from JSON or from a repr.
            text = text.replace("\\n", "\n")
        lines = [_MARGIN.sub("", line) for line in text.splitlines()]
        said, in_frames = [], False
        for line in lines:
            if _EXCEPTION.match(line):
                in_frames = False
            elif _FRAME.search(line) or _WARNING.search(line):
                in_frames, line = True, ""
            elif in_frames and _CODE_LINE.match(line):
                line = ""
            said.append(line)
        return cls("\n".join(lines), "\n".join(said))

    @property
    def raised(self) -> str:
        """Returns the text from the first exception or failed assertion on. Earlier lines did not stop the program."""
        lines = self.said.splitlines()
        fatal = (at for at, line in enumerate(lines) if _EXCEPTION.match(line) or "Assertion `" in line)
        return "\n".join(lines[next(fatal, 0) :])

    @property
    def root(self) -> str | None:
        """Returns the first exception, skipping one that only passes on a DataLoader worker's."""
        lines = self.said.splitlines()
        raised = (at for at, line in enumerate(lines) if _EXCEPTION.match(line) and not _RELAYED.search(line))
        if (start := next(raised, None)) is None:
            return None
        wrapped = takewhile(lambda line: line.strip() and not _EXCEPTION.match(line), lines[start + 1 :])
        return _shortened(" ".join([lines[start], *wrapped]))


def quote(text: str, start: int, end: int) -> str:
    """Returns the lines that contain this range of the text, joined into one."""
    first = max(text.rfind("\n", 0, start) + 1, start - _LONGEST_QUOTE // 2)
    return _shortened(text[first:end] + text[end:].partition("\n")[0])


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
