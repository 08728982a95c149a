"""These helpers give what the parser read as plain texts."""

from textwrap import dedent

from inspector.batches.parsing import parse_pipeline

TORCHVISION = "from torchvision import transforms as T\n"
ALBUMENTATIONS = "import albumentations as A\n"


def steps_in(code, **options):
    return str(parse_pipeline(dedent(code), **options))


def notes_in(code, kind="guess", **options):
    steps = parse_pipeline(dedent(code), **options).walk()
    return list(dict.fromkeys(note.text for step in steps for note in step.notes if note.kind == kind))
