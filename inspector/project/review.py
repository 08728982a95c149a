"""These are the settings of a search for wrong labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ReviewSettings:
    model: str | None = None
    """This is a model's name on the Hugging Face Hub, or "none". Without it or a folder, the default model is used."""
    model_folder: str | None = None
    predictions: str | None = None
    """This folder holds masks that a model or a second annotator made."""

    def with_paths(self, convert: Callable[[str], str]) -> "ReviewSettings":
        return replace(
            self,
            model_folder=self.model_folder and convert(self.model_folder),
            predictions=self.predictions and convert(self.predictions),
        )
