"""This module defines `Decision`, which records a guess about a dataset and answers one of the `QUESTIONS`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from inspector.basics.advice import Advice, joined
from inspector.basics.errors import InspectorError
from inspector.basics.wording import choose_from

NONE = "none"


@dataclass(frozen=True)
class Question:
    keyword: str
    """The API and the project take the answer under this name."""
    text: str
    titles: Mapping[str, str] = field(default_factory=dict)
    """Maps each fixed answer to the words that users see."""
    takes_names: bool = False
    """The name of a folder, a file or a column is an answer too."""

    @property
    def option(self) -> str:
        return f"--{self.keyword.replace('_', '-')}"

    def check(self, answer: str) -> None:
        if not self.takes_names and answer not in self.titles:
            option = Advice(self.option, self.keyword)
            raise InspectorError(
                joined(f"{answer!r} is no choice for ", option, ". ", choose_from(answer, self.titles))
            )


QUESTIONS = {
    "mask-set": Question("mask_set", "Which masks are the labels?", takes_names=True),
    "image-set": Question("image_set", "Which pictures are the input?", takes_names=True),
    "pairing": Question(
        "pairing",
        "Do these masks belong to these images?",
        {
            "name": "Pair by name",
            "path": "Pair by folder and name",
            "numbers": "Pair by the numbers in the names",
            "one-number": "Pair by one number in the names",
            NONE: "Use no masks",
        },
    ),
    "splits": Question(
        "splits",
        "Where do the splits come from?",
        {
            "folders": "The split folders",
            "innermost": "Any folder named like a split",
            "lists": "The list files",
            "table": "The table of labels",
            NONE: "No splits",
        },
        takes_names=True,
    ),
    "index-or-color": Question(
        "read_by",
        "Is a label the number that a mask stores, or the color that it shows?",
        {"index": "The stored number", "color": "The color shown", "each": "Whichever fits, for each kind of file"},
    ),
    "value-255": Question(
        "value_255",
        "What does 255 mean?",
        {"ignore": "Pixels to ignore", "class": "A class of its own", "merge": "The same class as 1"},
    ),
    "label-map": Question("label_map", "Which file names the classes?", {NONE: "No label map"}, takes_names=True),
    "label-source": Question(
        "labels_from",
        "Where do the labels come from?",
        {"folders": "The names of the folders", "table": "The table", NONE: "No labels"},
    ),
    "numbering": Question(
        "numbering",
        "How are the classes numbered?",
        {
            "from-0": "The first name is 0",
            "from-1": "The first name is 1",
            "sorted": "Anew, in sorted order",
            "as-written": "As written, and other rows have no label",
        },
    ),
    "label-spelling": Question(
        "label_spelling",
        "Are labels that look alike one class?",
        {"keep": "Different classes", "merge": "One class"},
    ),
    "noise-or-class": Question(
        "odd_values", "Are these values noise or classes?", {"noise": "Noise, to be repaired", "class": "Classes"}
    ),
    "orientation": Question(
        "orientation",
        "Were the labels drawn on the image as stored, or as its EXIF tag turns it?",
        {"stored": "As stored", "exif": "Turned by the tag"},
    ),
    "box-columns": Question("box_columns", "Which columns make a box?", takes_names=True),
    "annotation-format": Question("annotation_format", "Which kind of annotation holds the labels?", takes_names=True),
    "overlaps": Question(
        "overlaps",
        "Which class does a pixel get where objects overlap?",
        {
            "format": "As the format's own tool paints them",
            "smallest-on-top": "The smallest object's",
            "file-order": "The last object's in the file",
            "ignore": "None: it is ignored",
        },
    ),
    "crowd": Question("crowd", "What are a crowd's pixels?", {"class": "Its class", "ignore": "Pixels to ignore"}),
    "unlisted": Question(
        "unlisted",
        "What are the images that no annotation names?",
        {"unlabelled": "Unlabelled, and left out", "empty": "Images without objects"},
    ),
    "run-order": Question(
        "run_order", "Which way do the runs go?", {"columns": "Down the columns", "rows": "Along the rows"}
    ),
    "slice-axis": Question(
        "slice_axis",
        "Across which axis are the volumes cut?",
        {"0": "Axis 0", "1": "Axis 1", "2": "Axis 2", NONE: "None: the pages are bands of one image"},
    ),
    "yuv-format": Question("yuv", "How are the raw frames stored?", takes_names=True),
}
_ABOUT_CODE = {
    "pipeline": Question("pipeline", "Which of the code's pipelines is for training?", takes_names=True),
    "mask-pipeline": Question("mask_pipeline", "Which of the code's pipelines is the mask's?", takes_names=True),
}
"""These are answered when code is read, and are no part of a dataset's source."""
ABOUT_PREDICTIONS = {
    "prediction-set": Question("prediction_set", "Which of the folder's files are the predictions?", takes_names=True),
    "prediction-split": Question("prediction_split", "Which split are the predictions for?", takes_names=True),
    "prediction-values": Question(
        "prediction_values",
        "What do the predictions' values mean?",
        {
            "indices": "Class indices",
            "stored": "The values that the dataset's masks store",
            "from-1": "Class indices, counted from 1",
            "colors": "The classes' colors",
            "bgr": "The classes' colors, with red and blue swapped",
            "threshold": "Gray levels, where 128 and above is the second class",
            "overlap": "Each is the class that it overlaps best",
        },
    ),
}


@dataclass(frozen=True)
class PredictionAnswers:
    """These are the user's answers to `ABOUT_PREDICTIONS`."""

    prediction_set: str | None = None
    prediction_split: str | None = None
    prediction_values: str | None = None

    def __post_init__(self) -> None:
        for question in ABOUT_PREDICTIONS.values():
            if answer := getattr(self, question.keyword):
                question.check(answer)


@dataclass(frozen=True)
class Decision:
    """A decision records what was chosen, the alternatives, the evidence, and whether the evidence is conclusive."""

    code: str
    chosen: str
    others: tuple[str, ...]
    sure: bool
    reason: str
    """States the evidence, in sentences that stay true whichever answer is given."""
    files: tuple[str, ...] = field(default=(), repr=False)
    """Another answer would affect these files. The clearest example comes first."""

    @property
    def question(self) -> Question:
        return _ABOUT_CODE.get(self.code) or ABOUT_PREDICTIONS.get(self.code) or QUESTIONS[self.code]

    @property
    def option(self) -> str:
        return self.question.option

    @property
    def answers(self) -> tuple[str, ...]:
        return (self.chosen, *self.others)

    def title(self, answer: str) -> str:
        return self.question.titles.get(answer, answer)

    @property
    def summary(self) -> str:
        status = "Taken" if self.sure else "Guessed"
        return joined(f"{self.question.text} {status}: {self.title(self.chosen)}. ", self.reason)

    def to_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "chosen": self.chosen,
            "others": list(self.others),
            "sure": self.sure,
            "reason": self.reason,
            "option": self.option,
        }


def decided(
    code: str, chosen: str, answers: Iterable[str], sure: bool, reason: str, files: Iterable[str] = ()
) -> Decision:
    """Makes a decision among `answers`, which may include the chosen one."""
    others = tuple(answer for answer in dict.fromkeys(answers) if answer != chosen)
    return Decision(code, chosen, others, sure, reason, tuple(files))


def settled(decisions: Iterable[Decision], given: object) -> tuple[Decision, ...]:
    """Marks as sure the decisions that the user has answered. The answers are attributes of `given`."""
    return tuple(_answered(decision, getattr(given, decision.question.keyword, None)) for decision in decisions)


def _answered(decision: Decision, answer: str | None) -> Decision:
    if not answer:
        return decision
    # A name has many spellings, and a pairing rule also allows all stricter ones.
    is_loose = decision.question.takes_names or decision.code == "pairing"
    if answer == decision.chosen or (is_loose and NONE not in (answer, decision.chosen)):
        return replace(decision, sure=True)
    reason = joined(decision.reason, f" The answer {answer} does not fit these files.")
    return replace(decision, sure=False, reason=reason)
