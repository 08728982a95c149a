"""These are the settings of a search for wrong labels."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace

from inspector.basics.decisions import PredictionAnswers
from inspector.reviewing.models import DEFAULT_MODEL, is_folder
from inspector.storage import absolute


@dataclass(frozen=True)
class ReviewSettings:
    model: str | None = None
    """This is a model's name on the Hugging Face Hub, or "none". Without it or a folder, the default model is used."""
    model_folder: str | None = None
    predictions: str | None = None
    """This folder holds masks that a model or a second annotator made."""
    compared_set: str | None = None
    """This other mask set of the dataset takes the place of `predictions`."""
    # The rest are answers to `decisions.ABOUT_PREDICTIONS`.
    prediction_set: str | None = None
    prediction_split: str | None = None
    prediction_values: str | None = None

    def __post_init__(self) -> None:
        _ = self.answers  # This refuses an answer that is no choice.

    @property
    def chosen_model(self) -> str:
        return self.model_folder or self.model or DEFAULT_MODEL

    def with_model(self, model: str) -> "ReviewSettings":
        """Chooses a folder, a name on the Hub, or "none"."""
        if is_folder(model):
            return replace(self, model=None, model_folder=absolute(model))
        return replace(self, model=model, model_folder=None)

    @property
    def compared(self) -> str | None:
        """Returns the folder of predictions, or the name of the mask set."""
        return self.predictions or self.compared_set

    @property
    def answers(self) -> PredictionAnswers:
        return PredictionAnswers(self.prediction_set, self.prediction_split, self.prediction_values)

    def comparing(self, place: str) -> "ReviewSettings":
        """Chooses a folder by its absolute path, or a mask set by its name. Answers about other files are dropped."""
        if place == self.compared:
            return self
        folder, name = (place, None) if os.path.isabs(place) else (None, place)
        return replace(self, predictions=folder, compared_set=name, **vars(PredictionAnswers()))

    def with_paths(self, convert: Callable[[str], str]) -> "ReviewSettings":
        return replace(
            self,
            model_folder=self.model_folder and convert(self.model_folder),
            predictions=self.predictions and convert(self.predictions),
        )
