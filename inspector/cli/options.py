"""The arguments and options that commands share."""

from typing import Annotated

from typer import Argument, Option

Path = Annotated[str, Argument(metavar="PATH", help="A dataset folder, an image folder or a project file.")]
Masks = Annotated[str | None, Option("--masks", metavar="DIR", help="The mask folder, in place of the detected one.")]
Palette = Annotated[
    str | None,
    Option("--palette", metavar="FILE|PRESET", help="A palette file, a label map, or a preset such as cityscapes."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else.")]
Workers = Annotated[int | None, Option("--workers", metavar="N", help="Parallel workers. Default: one per core.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor write the cache.")]
