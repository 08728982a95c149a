"""This module finds the root cause in the text of an error. It needs no dataset."""

from dataclasses import dataclass, field

from inspector.basics.errors import InspectorError
from inspector.explaining.causes import CAUSES, CONDITIONS, Cause
from inspector.explaining.tracebacks import Transcript, quote
from inspector.explaining.wordings import Clues, matches, squeezed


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
    exception, text = (transcript.root or "").partition(":")[0], squeezed(transcript.whole)
    raising = (cause for cause in CAUSES.values() if cause.in_frames_of == exception)
    return next((cause for cause in raising if any(squeezed(line) in text for line in cause.wordings)), None)


def _first_cause(transcript: Transcript, text: str) -> Recognition | None:
    squeezed_text = squeezed(text)
    candidates = []
    for cause in CAUSES.values():
        for wording in () if cause.in_frames_of else cause.wordings:
            matching = (found for found in matches(wording, text, squeezed_text) if CONDITIONS[cause.when](found[1]))
            if found := next(matching, None):
                candidates.append((cause, *found))
    if not candidates:
        return None
    # Among the wordings that overlap the earliest, the table's order decides.
    _, earliest, _ = min(candidates, key=lambda candidate: (candidate[0].symptom, candidate[1].start()))
    cause, match, clues = next(c for c in candidates if c[1].start() < earliest.end() and earliest.start() < c[1].end())
    return Recognition(transcript, cause, quote(text, *match.span()), clues)
