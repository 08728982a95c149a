"""This module finds the root cause in the text of an error. It needs no dataset."""

import re
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from inspector.basics.errors import InspectorError
from inspector.explaining.causes import ROWS, Cause
from inspector.explaining.conditions import CONDITIONS
from inspector.explaining.wordings import Clues, matches, squeezed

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
_FRAME_LINES = 60
_MOST_REPEATS = 50
"""A log may repeat a message for every batch, and only this many repeats are tried."""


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
        lines = self.said.split("\n")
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

    def frames_before(self, ending: str, position: int) -> tuple[str, ...]:
        """Returns the lines before a position in `ending`, which is `whole`, `said` or `raised`."""
        lines = self.whole.rsplit("\n", ending.count("\n", position) + _FRAME_LINES + 1)
        before = lines[: len(lines) - ending.count("\n", position) - 1][-_FRAME_LINES:]
        return tuple(line for line in before if line.strip(" ^~"))


def quote(text: str, start: int, end: int) -> str:
    """Returns the lines that contain this range of the text, joined into one."""
    first = max(text.rfind("\n", 0, start) + 1, start - _LONGEST_QUOTE // 2)
    return _shortened(text[first:end] + text[end:].partition("\n")[0])


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


@dataclass(frozen=True)
class Recognition:
    transcript: Transcript
    cause: Cause | None
    error: str | None
    """This is the line that shows the cause, or else the root exception."""
    clues: Clues = field(default_factory=Clues)

    @property
    def needs_pixels(self) -> bool:
        return self.cause is not None and self.cause.decodes


def recognize(text: str) -> Recognition:
    if not text.strip():
        raise InspectorError("There is no error to explain. Give its message, or the whole traceback.")
    transcript = Transcript.of(text)
    found = _first_cause(transcript, transcript.raised)
    if found and found.cause and found.cause.symptom:
        found = _first_cause(transcript, transcript.said)
    if not found and not transcript.root:  # It may be a warning, or a traceback without line breaks.
        found = _first_cause(transcript, transcript.whole)
    return found or Recognition(transcript, _cause_by_frames(transcript), transcript.root)


def _cause_by_frames(transcript: Transcript) -> Cause | None:
    exception, text = (transcript.root or "").partition(":")[0], transcript.whole
    for cause in (cause for cause in ROWS if cause.in_frames_of == exception):
        if any(next(matches(wording, text, squeezed(text)), None) for wording in cause.wordings):
            return cause
    return None


def _first_cause(transcript: Transcript, text: str) -> Recognition | None:
    squeezed_text = squeezed(text)
    candidates = []
    for cause in sorted(ROWS, key=lambda cause: cause.when == "always"):
        for wording in () if cause.in_frames_of else cause.wordings:
            for match, clues in islice(matches(wording, text, squeezed_text), _MOST_REPEATS):
                clues = replace(clues, frames=transcript.frames_before(text, match.start()))
                if CONDITIONS[cause.when](clues):
                    candidates.append((cause, match, clues))
                    break
    if not candidates:
        return None
    # Among the wordings that overlap the earliest, one with a condition wins, and then the table's order decides.
    _, earliest, _ = min(candidates, key=lambda candidate: (candidate[0].symptom, candidate[1].start()))
    cause, match, clues = next(c for c in candidates if c[1].start() < earliest.end() and earliest.start() < c[1].end())
    return Recognition(transcript, cause, quote(text, *match.span()), clues)
